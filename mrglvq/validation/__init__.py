"""Folds, predictions for objects that training did not see, and the choice of size."""
