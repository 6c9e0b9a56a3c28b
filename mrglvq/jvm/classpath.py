"""Finding JPype, Java and the two jars."""

import importlib.util
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

#: Maven artifact, version, and a class that it must contain.
_JARS = (
    ("mrglvq", "0.1.0", "de/citec/ml/mrglvq/MedianRelationalGLVQ.class"),
    ("rng", "1.0.0", "de/citec/ml/rng/RelationalNeuralGas.class"),
)


class JavaUnavailableError(RuntimeError):
    """JPype, a JVM or one of the jars is missing."""


def _java_command() -> str:
    if home := os.environ.get("JAVA_HOME"):
        command = shutil.which("java", path=Path(home) / "bin")
        if command is None:
            raise JavaUnavailableError(
                f"JAVA_HOME is {home}, which has no bin/java. Set it to the folder of Java 25, or "
                "unset it to use the java on the PATH."
            )
        return command
    command = shutil.which("java")
    if command is None:
        raise JavaUnavailableError(
            "There is no java on the PATH. Install Java 25, or set JAVA_HOME to its folder."
        )
    return command


def find_java_home() -> str:
    """Return the folder of the Java in ``JAVA_HOME``, or else of the one on the PATH.

    Java itself is asked, because the command is often a link or a script in another folder.
    """
    command = _java_command()
    answer = subprocess.run(
        [command, "-XshowSettings:properties", "-version"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    settings = os.fsdecode(answer.stdout)
    home = re.search(r"^\s*java\.home = (.*?)\r?$", settings, re.MULTILINE)
    if home is None:
        raise JavaUnavailableError(
            f"No JVM could be started with {command}; JAVA_HOME can name another. It says: "
            + " ".join(settings.split())
        )
    return home[1]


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
