"""Data as people hold them: read into columns, held to their ranges, and summed exactly."""
