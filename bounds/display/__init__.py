"""Results as text, LaTeX, notebook output and plots."""
