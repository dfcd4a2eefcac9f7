"""The inner loops that NumPy cannot make fast, compiled by Numba."""
