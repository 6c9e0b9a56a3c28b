"""Handing out blocks of dissimilarities, from an array, a memory map or a metric."""
