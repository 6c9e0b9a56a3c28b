"""From settings and data to a fitted model, without scikit-learn."""
