"""Curves: accuracy against rejection, accuracy against security, and the course of training."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mrglvq.plot.style import Drawing, axes, colour
from mrglvq.security import Report


def _check_report(report: Report) -> None:
    if not isinstance(report, Report):
        raise TypeError(
            f"Pass a report, as from clf.security_report(X, y), not a {type(report).__name__}."
        )


def accuracy_reject_curve(
    report: Report, *, ax: Axes | None = None, label: str | None = None
) -> Drawing:
    """Draw the accuracy on what is kept against the share rejected, and mark the threshold."""
    _check_report(report)
    ax = axes(ax)
    shade, curve = colour(len(ax.lines)), report.curve
    name = f"{label + ', ' if label else ''}area {report.area:.3f}"
    (line,) = ax.plot(curve.reject_rate, curve.accuracy, color=shade, label=name)
    point = ax.scatter(
        1 - report.coverage, report.kept_accuracy, color=shade, edgecolor="black", zorder=3
    )
    ax.set(xlabel="share rejected", ylabel="accuracy on the rest", xlim=(-0.02, 1))
    ax.legend(loc="lower right")
    return Drawing(ax, {"curve": line, "threshold": point})


def reliability_diagram(
    report: Report, *, ax: Axes | None = None, label: str | None = None
) -> Drawing:
    """Draw accuracy against security in ten bins, with a marker's area for the bin's size."""
    _check_report(report)
    ax, bins = axes(ax), report.reliability
    shade = colour(len(ax.lines) // 2)
    (diagonal,) = ax.plot([0, 1], [0, 1], color="0.6", linestyle="--", linewidth=1)
    name = f"{label + ', ' if label else ''}calibration error {report.calibration_error:.3f}"
    (line,) = ax.plot(bins.security, bins.accuracy, color=shade, label=name)
    points = ax.scatter(
        bins.security, bins.accuracy, 8 + 400 * bins.size / report.n_objects, color=shade
    )
    ax.set(
        xlabel="label security",
        ylabel="accuracy",
        xlim=(0, 1.04),
        ylim=(-0.02, 1.04),
        aspect="equal",
    )
    ax.legend(loc="lower right")
    return Drawing(ax, {"diagonal": diagonal, "curve": line, "bins": points})


def training_curve(model: Any, *, ax: Axes | None = None) -> Drawing:
    """Draw the objective of a Java-style model or a fitted estimator, step by step."""
    if hasattr(model, "loss_curve_"):
        values, first, step, name = model.loss_curve_, 1, "iteration", "mean cost"
    elif hasattr(inner := getattr(model, "model_", model), "likelihoods"):
        name = "likelihood" if inner is model else "objective of the last stage"
        values, first, step = inner.likelihoods, 0, "move"
    else:
        raise TypeError(f"Pass a trained model or a fitted estimator, not {model!r}.")
    ax = axes(ax)
    (line,) = ax.plot(
        first + np.arange(len(values)), values, color=colour(len(ax.lines)), marker="."
    )
    ax.set(xlabel=step, ylabel=name)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return Drawing(ax, {"curve": line})
