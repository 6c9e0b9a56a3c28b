"""Reading matrices, objects and labels from the files that other programs write."""

from mrglvq.dissimilarity.ids import FileWarning
from mrglvq.io.features import read_features, read_series
from mrglvq.io.labels import read_groups, read_labels
from mrglvq.io.matrices import read_matrix
from mrglvq.io.table import Objects, Table
from mrglvq.io.texts import read_fasta, read_texts

__all__ = [
    "FileWarning",
    "Objects",
    "Table",
    "read_fasta",
    "read_features",
    "read_groups",
    "read_labels",
    "read_matrix",
    "read_series",
    "read_texts",
]
