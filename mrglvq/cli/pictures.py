"""The pictures that evaluate saves."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
from sklearn.base import clone

from mrglvq import plot
from mrglvq.evaluation import Evaluation
from mrglvq.plot.style import TrueTypeFigure
from mrglvq.runtime.files import replacing


def save_pictures(
    folder: Path, suffix: str, result: Evaluation, clf: Any, data: tuple[Any, ...]
) -> None:
    """Draw an evaluation, and the classifier fitted on the `data`, which are as for `fit`."""
    table, labels, known, _ = data
    fitted = clone(clf).fit(*data)
    sizes = {"n_prototypes": "auto", "reject": None}
    sizes |= {"prototypes_per_class": None} if hasattr(clf, "prototypes_per_class") else {}
    sized = fitted if clf.n_prototypes == "auto" else clone(clf).set_params(**sizes).fit(*data)
    shown = fitted, table, np.where(known, labels, fitted.predict(table))
    drawings: dict[str, Callable[..., Any]] = {
        "accuracy_reject": partial(plot.accuracy_reject_curve, result.report),
        "reliability": partial(plot.reliability_diagram, result.report),
        "confusion_matrix": partial(plot.confusion_matrix, result),
        "roc_curves": partial(plot.roc_curves, result),
        "size_curve": partial(plot.size_curve, sized),
        "class_map": partial(plot.decision_regions, *shown),
        "security_map": partial(plot.security_map, *shown),
        "training_curve": partial(plot.training_curve, fitted),
    }
    for name, draw in drawings.items():
        figure = TrueTypeFigure(
            figsize=(7, 6) if name.endswith("map") else (5.5, 4.5), layout="constrained"
        )
        draw(ax=figure.subplots())
        with replacing(folder / f"{name}.{suffix}", "wb") as stream:
            figure.savefig(stream, format=suffix, dpi=200)
    click.echo(f"Saved {len(drawings)} plots in {folder}.", err=True)
