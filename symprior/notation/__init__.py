"""Reads the text of a model. No text is ever evaluated as code."""
