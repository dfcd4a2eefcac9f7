"""The chosen setting on held-out rows: scores, intervals and diagnostics."""
