"""Sets steps as text, LaTeX, Markdown and JSON."""
