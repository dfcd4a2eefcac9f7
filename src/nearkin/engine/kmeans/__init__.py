"""k-means on dense, sparse and memory-mapped rows."""
