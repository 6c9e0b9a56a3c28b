"""Reading matrices and labels from the files that other programs write."""

from mrglvq.dissimilarity.ids import FileWarning
from mrglvq.io.labels import read_groups, read_labels
from mrglvq.io.matrices import read_matrix
from mrglvq.io.table import Table

__all__ = ["FileWarning", "Table", "read_groups", "read_labels", "read_matrix"]
