"""The arguments that several commands share."""

from collections.abc import Callable
from typing import Any

import click

type Decorator = Callable[[Callable[..., None]], Callable[..., None]]
FILE = click.Path(exists=True, dir_okay=False)
SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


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


reading = _all(
    click.option("--similarity", is_flag=True, help="DATA holds similarities; convert them."),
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
label_column = click.option(
    "--label-column", metavar="NAME", help="The column or variable with the labels."
)
labelled = _all(
    click.argument("matrix", type=FILE, metavar="DATA"),
    click.argument("labels", type=FILE, required=False),
    label_column,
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
seeded = _all(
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
grouped = click.option(
    "--group-column",
    metavar="NAME",
    help="The column of LABELS with each object's subject, which is held out whole.",
)
precomputed = click.option(
    "--precomputed", is_flag=True, help="Give a model of objects their dissimilarities."
)
training = _all(
    grouped,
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
    click.option("--pin", multiple=True, metavar="ID", help="Always a prototype; may be repeated."),
    click.option("--ban", multiple=True, metavar="ID", help="Never a prototype; may be repeated."),
    click.option(
        "--max-evaluations",
        type=click.IntRange(1),
        metavar="N",
        help="Compute at most this many dissimilarities in training.",
    ),
    click.option("--balanced", is_flag=True, help="Give every class the same total weight."),
    click.option(
        "--folds", type=click.IntRange(2), metavar="N", help="For cross-validation; 5 by default."
    ),
)
rejecting = _all(
    click.option(
        "--threshold",
        type=click.FloatRange(0, 1),
        metavar="H",
        help="Reject a security below this.",
    ),
    click.option(
        "--target-error",
        type=SHARE,
        metavar="E",
        help="Reject so that this share of the rest is wrong.",
    ),
    click.option(
        "--confidence", type=SHARE, metavar="C", help="Hold --target-error in this share of fits."
    ),
    click.option(
        "--per-class", is_flag=True, help="Hold the target, or the sets' error, for each class."
    ),
    click.option("--target-coverage", type=SHARE, metavar="C", help="Reject all but this share."),
    click.option(
        "--outlier-rate",
        type=SHARE,
        metavar="R",
        help="Also reject what is as unusual as this share of the training objects.",
    ),
)


objects = _all(
    click.option("--text-column", metavar="NAME", help="The column of DATA with the texts."),
    click.option(
        "--samples",
        type=click.Choice(["rows", "columns"]),
        help="Where a table has its samples, if its ids do not tell.",
    ),
    click.option(
        "--absent-zero", is_flag=True, help="Take a feature that a table or the model lacks as 0."
    ),
    click.option(
        "--jobs", type=int, metavar="N", help="Worker processes; by default, a thread per core."
    ),
)
measuring = _all(
    click.option(
        "--metric",
        metavar="NAME",
        help="DATA holds objects; compare them by levenshtein, dtw, braycurtis, jaccard, ...",
    ),
    click.option("--window", type=click.IntRange(1), metavar="STEPS", help="How far dtw may warp."),
    click.option("--relative", is_flag=True, help="Scale each sample to sum to 1."),
    objects,
)
