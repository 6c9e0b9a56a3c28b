"""Dissimilarities from a matrix, a memory map or a metric, and the ids of their objects."""
