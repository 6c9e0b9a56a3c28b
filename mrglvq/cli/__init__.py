"""The command line: its arguments. Nothing heavy is imported until a command runs."""

import io
import re
import sys
import warnings
from collections.abc import Callable
from typing import Any

import click

import mrglvq

Decorator = Callable[[Callable[..., None]], Callable[..., None]]
_FILE = click.Path(exists=True, dir_okay=False)
_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
_MISTAKES = ValueError, TypeError, OSError, MemoryError, RuntimeError, ImportError, LookupError
#: The library's messages, in the words of the command line.
_TERMS = {
    r"mrglvq\.to_dissimilarity\(S\)": "--similarity",
    r"\bn_prototypes\b": "--prototypes",
    r"pass MATRIX\[(.*)\]; for positions, .*": r"give only \1; for positions, drop the header.",
    r"(?<=of )X\b|\b[XD](?= looks| contains| has)": "MATRIX",
    r'class_weight="balanced"': "--balanced",
    r"\b[yY](?= has)": "LABELS",
    r" \(\w+= in Python\)| \(n_samples=.*?\)": "",
}


def _all(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _size(value: Any) -> int | str:
    if value != "auto" and not str(value).isdigit():
        raise click.BadParameter(f'{value!r} is neither a whole number nor "auto"')
    return "auto" if value == "auto" else int(value)


_reading = _all(
    click.option("--similarity", is_flag=True, help="MATRIX holds similarities; convert them."),
    click.option(
        "--variable", metavar="NAME", help="The variable of a .npz or .mat file, or the sheet."
    ),
    click.option("--header/--no-header", default=None, help="Whether the first row holds ids."),
    click.option("--ids/--no-ids", default=None, help="Whether the first column holds ids."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option(
        "--condensed",
        type=click.Choice(["upper", "lower"]),
        help="Which triangle a list of numbers runs through; upper as in pdist.",
    ),
    click.option("--encoding", metavar="NAME", help="The encoding of text files, if not UTF-8."),
    click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
)
_labelled = _all(
    click.argument("matrix", type=_FILE),
    click.argument("labels", type=_FILE),
    click.option("--label-column", metavar="NAME", help="The column or variable with the labels."),
    click.option("--id-column", metavar="NAME", help="The column of LABELS with the ids."),
    click.option("--label-sheet", metavar="NAME", help="The sheet with the labels."),
    click.option(
        "--unlabelled",
        type=click.Choice(["refuse", "drop", "class"]),
        default="refuse",
        show_default=True,
        help="Objects with no label or NA: stop, leave them out, or take NA for a class.",
    ),
)
_seeded = _all(
    click.option(
        "--prototypes-per-class",
        type=click.IntRange(1),
        metavar="K",
        help="A fixed number for each class.",
    ),
    click.option(
        "--seed",
        type=click.IntRange(0),
        default=0,
        metavar="N",
        show_default=True,
        help="Fixes the result.",
    ),
)
_grouped = click.option(
    "--group-column",
    metavar="NAME",
    help="The column of LABELS with each object's subject, which is held out whole.",
)
_precomputed = click.option(
    "--precomputed", is_flag=True, help="Give a model of objects their dissimilarities."
)
_training = _all(
    _grouped,
    click.option(
        "--method",
        type=click.Choice(["median", "relational"]),
        default="median",
        show_default=True,
        help="Take the nearest prototype, or weigh them all.",
    ),
    click.option(
        "--prototypes",
        type=_size,
        metavar="N|auto",
        help="The total, shared out among the classes.",
    ),
    click.option("--balanced", is_flag=True, help="Give every class the same total weight."),
    click.option(
        "--folds", type=click.IntRange(2), metavar="N", help="For cross-validation; 5 by default."
    ),
)
_rejecting = _all(
    click.option(
        "--threshold",
        type=click.FloatRange(0, 1),
        metavar="H",
        help="Reject a security below this.",
    ),
    click.option(
        "--target-error",
        type=_SHARE,
        metavar="E",
        help="Reject so that this share of the rest is wrong.",
    ),
    click.option(
        "--confidence", type=_SHARE, metavar="C", help="Hold --target-error in this share of fits."
    ),
    click.option(
        "--per-class", is_flag=True, help="Hold the target, or the sets' error, for each class."
    ),
    click.option("--target-coverage", type=_SHARE, metavar="C", help="Reject all but this share."),
    click.option(
        "--outlier-rate",
        type=_SHARE,
        metavar="R",
        help="Also reject what is as unusual as this share of the training objects.",
    ),
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(mrglvq.__version__, prog_name="mrglvq")
def cli() -> None:
    """Classify objects by a few prototypes, from a matrix of dissimilarities.

    MATRIX is CSV, TSV, PHYLIP or a list of pairs, or a .npy, .npz, .mat, .xlsx or .qza file.
    LABELS is a list, a metadata table, or a variable in a file of arrays.
    """


def _run(command: str, options: dict[str, Any]) -> None:
    from mrglvq.cli import commands
    from mrglvq.cli.options import Options

    getattr(commands, command)(Options(**options))


@cli.command()
@_labelled
@_seeded
@click.option("-o", "--output", required=True, metavar="MODEL", help="Where to save the model.")
@_training
@click.option(
    "--hold-out/--no-hold-out",
    default=True,
    help="Cross-validate too (the default), so that predict can aim at a target.",
)
@_reading
def train(**options: Any) -> None:
    """Choose prototypes, save the model, and list them."""
    _run("train", options)


@cli.command()
@click.argument("model", type=_FILE)
@click.argument("matrix", type=_FILE)
@click.option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")
@_precomputed
@click.option(
    "--sets",
    type=_SHARE,
    metavar="E",
    help="Also list the labels that cannot be ruled out, missing the true one in this share.",
)
@_rejecting
@_reading
def predict(**options: Any) -> None:
    """Label new objects, as CSV.

    MATRIX has a row per new object, and a column per training object or per prototype.
    For a model that was trained on objects, it holds the new objects themselves.
    """
    _run("predict", options)


@cli.command()
@click.argument("model", type=_FILE)
@_labelled
@click.option("-o", "--output", required=True, metavar="MODEL", help="Where to save the model.")
@_grouped
@_precomputed
@_reading
def calibrate(**options: Any) -> None:
    """Take a model's thresholds and sets from objects that it was not trained on.

    MATRIX is as for predict. This makes --confidence and --sets exact.
    """
    _run("calibrate", options)


@cli.command()
@_labelled
@_seeded
@_training
@_rejecting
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
@_reading
def evaluate(**options: Any) -> None:
    """Cross-validate both methods, beside 1-NN, an SVM and the majority class."""
    _run("evaluate", options)


@cli.command()
@_labelled
@_seeded
@click.option("--timeout", type=float, metavar="SECONDS", help="For each run of the jar.")
@_reading
def crosscheck(**options: Any) -> None:
    """Compare with the original Java library.

    The exit status is 1 if they disagree for no known reason.
    """
    _run("crosscheck", options)


@cli.command()
@click.argument("matrix", type=_FILE, metavar="FILE")
@_reading
def inspect(**options: Any) -> None:
    """Describe a matrix or a saved model."""
    _run("inspect", options)


def _say(kind: str, message: object) -> None:
    text = " ".join(str(message).split())
    for python_name, name in _TERMS.items():
        text = re.sub(python_name, name, text)
    click.echo(f"{kind}: {text}", err=True)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A mistake ends in one line on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # As in files, whatever the locale.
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
        _say("Error", error)
        status = 1
    sys.exit(status or 0)
