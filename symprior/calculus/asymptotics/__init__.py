"""Orders of growth, series and limits."""
