"""Learning vector quantization with free vectors as prototypes, and fuzzy c-means."""

from mrglvq.vector.cmeans import FuzzyCMeans
from mrglvq.vector.lvq1 import LVQ1
from mrglvq.vector.models import CELVQ, GLVQ, GMLVQ, LGMLVQ

__all__ = ["CELVQ", "GLVQ", "GMLVQ", "LGMLVQ", "LVQ1", "FuzzyCMeans"]
