"""Which rows are held out, for testing and for validation."""
