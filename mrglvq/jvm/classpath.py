"""Finding JPype and the two jars."""

import importlib.util
import os
import zipfile
from pathlib import Path

#: Maven artifact, version, and a class that it must contain.
_JARS = (
    ("mrglvq", "0.1.0", "de/citec/ml/mrglvq/MedianRelationalGLVQ.class"),
    ("rng", "1.0.0", "de/citec/ml/rng/RelationalNeuralGas.class"),
)


class JavaUnavailableError(RuntimeError):
    """JPype, a JVM or one of the jars is missing."""


def _named_places() -> list[Path]:
    places = []
    for entry in filter(None, os.environ.get("MRGLVQ_CLASSPATH", "").split(os.pathsep)):
        path = Path(entry.removesuffix("*")).expanduser()
        if not path.exists():
            raise JavaUnavailableError(f"MRGLVQ_CLASSPATH names {entry}, which does not exist.")
        places += [path, *sorted(path.glob("*.jar"))]
    return places


def _holds(place: Path, name: str) -> bool:
    root = zipfile.Path(place) if zipfile.is_zipfile(place) else place
    return (root / name).exists()


def find_classpath() -> list[str]:
    """Return where both libraries are: in ``MRGLVQ_CLASSPATH``, or the local Maven repository."""
    if importlib.util.find_spec("jpype") is None:
        raise JavaUnavailableError("The Java backend needs JPype. Run: pip install jpype1")
    named, found = _named_places(), []
    for artifact, version, name in _JARS:
        folder = Path.home() / ".m2/repository/de/cit-ec/ml" / artifact / version
        places = [*named, folder / f"{artifact}-{version}.jar"]
        place = next((place for place in places if _holds(place, name)), None)
        if place is None:
            raise JavaUnavailableError(
                f"The jar {artifact}-{version}.jar was not found. Name it, or its folder, in "
                "MRGLVQ_CLASSPATH, or run: "
                f"mvn dependency:get -Dartifact=de.cit-ec.ml:{artifact}:{version}"
            )
        found.append(str(place.resolve()))
    return found
