"""The scikit-learn fronts: parameters in, a fitted model out."""
