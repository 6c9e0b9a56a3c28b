"""The command line. Nothing heavy is imported until a command runs."""

import io
import logging
import re
import sys
import warnings
from typing import Any

import click

import mrglvq
from mrglvq.cli import arguments as shared

_MISTAKES = ValueError, TypeError, OSError, MemoryError, RuntimeError, ImportError, LookupError
#: The library's messages, in the words of the command line.
_TERMS = {
    r"mrglvq\.to_dissimilarity\(S\)": "--similarity",
    r"\bn_prototypes\b": "--prototypes",
    r"pass DATA\[(.*)\]; for positions, .*": r"give only \1; for positions, drop the header.",
    r"(?<=of )X\b|\b[XD](?= looks| contains| has)": "DATA",
    r'class_weight="balanced"': "--balanced",
    r"(missing from the features (?:of|that).*)": r"\1 If absent means zero, pass --absent-zero.",
    r"\b[yY](?= has)": "LABELS",
    r" \(\w+= in Python\)| \(n_samples=.*?\)": "",
}


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(mrglvq.__version__, prog_name="mrglvq")
def cli() -> None:
    """Classify objects by a few prototypes, from their dissimilarities alone.

    DATA is a matrix: CSV, TSV, PHYLIP, a list of pairs, .npy, .npz, .mat, .xlsx or .qza.
    With --metric it holds objects: FASTA, or a table of texts, series, features or counts.
    LABELS is a list, a metadata table, or a variable in a file of arrays.
    """


def _run(command: str, options: dict[str, Any]) -> None:
    from mrglvq.cli import commands
    from mrglvq.cli.options import Options

    getattr(commands, command)(Options(**options))


@cli.command()
@shared.labelled
@shared.seeded
@click.option("-o", "--output", required=True, metavar="MODEL", help="Where to save the model.")
@shared.training
@shared.measuring
@click.option(
    "--hold-out/--no-hold-out",
    default=True,
    help="Cross-validate too (the default), so that predict can aim at a target.",
)
@shared.reading
def train(**options: Any) -> None:
    """Choose prototypes, save the model, and list them."""
    _run("train", options)


@cli.command()
@click.argument("model", type=shared.FILE)
@click.argument("matrix", type=shared.FILE, metavar="DATA")
@click.option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")
@shared.precomputed
@shared.objects
@shared.label_column
@click.option(
    "--sets",
    type=shared.SHARE,
    metavar="E",
    help="Also list the labels that cannot be ruled out, missing the true one in this share.",
)
@shared.rejecting
@shared.reading
def predict(**options: Any) -> None:
    """Label new objects, as CSV.

    DATA has a row per new object, and a column per training object or per prototype.
    For a model that was trained on objects, it holds the new objects themselves.
    """
    _run("predict", options)


@cli.command()
@click.argument("model", type=shared.FILE)
@shared.labelled
@click.option("-o", "--output", required=True, metavar="MODEL", help="Where to save the model.")
@shared.grouped
@shared.precomputed
@shared.objects
@shared.reading
def calibrate(**options: Any) -> None:
    """Take a model's thresholds and sets from objects that it was not trained on.

    DATA is as for predict. This makes --confidence and --sets exact.
    """
    _run("calibrate", options)


@cli.command()
@shared.labelled
@shared.seeded
@shared.training
@shared.measuring
@shared.rejecting
@click.option(
    "--plots", type=click.Path(file_okay=False), metavar="FOLDER", help="Save the plots there."
)
@click.option(
    "--plot-format", type=click.Choice(["png", "svg", "pdf"]), default="png", show_default=True
)
@click.option(
    "--repeats", type=click.IntRange(1), default=1, metavar="N", help="Deal the folds this often."
)
@click.option(
    "--predictions", metavar="FILE", help="Write the out-of-fold predictions there, as CSV."
)
@shared.reading
def evaluate(**options: Any) -> None:
    """Cross-validate both methods, beside 1-NN, an SVM and the majority class."""
    _run("evaluate", options)


@cli.command()
@shared.labelled
@shared.seeded
@click.option("--timeout", type=float, metavar="SECONDS", help="For each run of the jar.")
@shared.reading
def crosscheck(**options: Any) -> None:
    """Compare with the original Java library.

    The exit status is 1 if they disagree for no known reason.
    """
    _run("crosscheck", options)


@cli.command()
@click.argument("matrix", type=shared.FILE, metavar="FILE")
@click.option("--export", metavar="FILE", help="Write a model's prototypes there, as they came.")
@shared.measuring
@shared.label_column
@shared.reading
def inspect(**options: Any) -> None:
    """Describe a matrix, objects or a saved model."""
    _run("inspect", options)


def _say(kind: str, message: object) -> None:
    text = " ".join(str(message).split())
    for python_name, name in _TERMS.items():
        text = re.sub(python_name, name, text)
    click.echo(f"{kind}: {text}", err=True)


class _Once(logging.Handler):
    """Prints the library's first remark, which says why it waits."""

    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)
        self.setLevel(logging.CRITICAL)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A mistake ends in one line on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # As in files, whatever the locale.
    logger = logging.getLogger("mrglvq")
    logger.setLevel(logging.INFO)
    logger.handlers = [_Once()]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say("Warning", message)
            status = cli.main(arguments, prog_name="mrglvq", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = 2
    except click.ClickException as error:
        _say("Error", error.format_message())
        status = error.exit_code
    except click.Abort:
        _say("Error", "Interrupted.")
        status = 130
    except _MISTAKES as error:
        _say(
            "Error",
            str(error) or ("Out of memory." if isinstance(error, MemoryError) else repr(error)),
        )
        status = 1
    sys.exit(status or 0)
