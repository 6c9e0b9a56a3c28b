"""The fitted model, its rules and its file. Nothing here imports scikit-learn or numba."""
