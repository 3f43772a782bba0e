"""The pages of models with matrices."""
