"""Curves: accuracy against rejection, accuracy against security, and the course of training."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mrglvq.plot.style import Drawing, axes, colour
from mrglvq.security import Report

_BAND: dict[str, Any] = {"alpha": 0.18, "linewidth": 0}


def _check_report(report: Report) -> None:
    if not isinstance(report, Report):
        raise TypeError(
            f"Pass a report, as from clf.security_report(X, y), not a {type(report).__name__}."
        )


def accuracy_reject_curve(
    report: Report, *, ax: Axes | None = None, label: str | None = None
) -> Drawing:
    """Draw the accuracy on what is kept against the share rejected, with a 95% band.

    Parameters
    ----------
    report : Report
        From ``clf.security_report``, or an evaluation's ``report``.
    ax : matplotlib Axes, optional
        Where to draw; by default in a new figure.
    label : str, optional
        The curve's name in the legend.
    """
    _check_report(report)
    ax = axes(ax)
    shade, curve = colour(len(ax.lines)), report.curve
    name = f"{label + ', ' if label else ''}area {report.area:.3f}"
    (line,) = ax.plot(curve.reject_rate, curve.accuracy, color=shade, label=name)
    point = ax.scatter(
        1 - report.coverage, report.kept_accuracy, color=shade, edgecolor="black", zorder=3
    )
    is_firm = curve.reject_rate <= 0.95  # On the last few objects, the band would fill the plot.
    band = ax.fill_between(curve.reject_rate, curve.low, curve.high, is_firm, color=shade, **_BAND)
    ax.set(xlabel="share rejected", ylabel="accuracy on the rest", xlim=(-0.02, 1))
    ax.legend(loc="lower right")
    return Drawing(ax, {"curve": line, "threshold": point, "band": band})


def reliability_diagram(
    report: Report, *, ax: Axes | None = None, label: str | None = None
) -> Drawing:
    """Draw accuracy against security in ten bins, with a 95% band and dots by size.

    Parameters
    ----------
    report : Report
        From ``clf.security_report``, or an evaluation's ``report``.
    ax : matplotlib Axes, optional
        Where to draw; by default in a new figure.
    label : str, optional
        The curve's name in the legend.
    """
    _check_report(report)
    ax, bins = axes(ax), report.reliability
    shade = colour(len(ax.lines) // 2)
    (diagonal,) = ax.plot([0, 1], [0, 1], color="0.6", linestyle="--", linewidth=1)
    name = f"{label + ', ' if label else ''}calibration error {report.calibration_error:.3f}"
    (line,) = ax.plot(bins.security, bins.accuracy, color=shade, label=name)
    band = ax.fill_between(bins.security, bins.low, bins.high, color=shade, **_BAND)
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
    return Drawing(ax, {"diagonal": diagonal, "curve": line, "bins": points, "band": band})


def training_curve(model: Any, *, ax: Axes | None = None) -> Drawing:
    """Draw the objective of a Java-style model or a fitted estimator, step by step.

    Parameters
    ----------
    model : model or fitted estimator
        Any of this package's.
    ax : matplotlib Axes, optional
        Where to draw; by default in a new figure.
    """
    if hasattr(model, "loss_curve_"):
        values, first, step, name = model.loss_curve_, 1, "iteration", "mean cost"
    elif hasattr(inner := getattr(model, "model_", model), "likelihoods"):
        name = "likelihood" if inner is model else "objective of the last stage"
        values, first, step = inner.likelihoods, 0, "step"
    else:
        raise TypeError(f"Pass a trained model or a fitted estimator, not {model!r}.")
    ax = axes(ax)
    (line,) = ax.plot(
        first + np.arange(len(values)), values, color=colour(len(ax.lines)), marker="."
    )
    ax.set(xlabel=step, ylabel=name)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return Drawing(ax, {"curve": line})


def size_curve(clf: Any, *, ax: Axes | None = None, label: str | None = None) -> Drawing:
    """Draw cross-validated accuracy against the number of prototypes, within one standard error.

    Parameters
    ----------
    clf : fitted classifier
        One with ``n_prototypes="auto"``. Its choice is marked.
    ax, label
        As in `accuracy_reject_curve`.
    """
    if getattr(clf, "size_curve_", None) is None:
        raise TypeError('Pass a classifier that was fitted with n_prototypes="auto".')
    ax, (sizes, accuracy, error) = axes(ax), clf.size_curve_
    shade, chosen = colour(len(ax.lines)), clf.size_curve_.choice
    (line,) = ax.semilogx(
        sizes,
        accuracy,
        color=shade,
        marker=".",
        label=f"{label + ', ' if label else ''}{chosen} chosen",
    )
    band = ax.fill_between(sizes, accuracy - error, accuracy + error, color=shade, **_BAND)
    point = ax.scatter(chosen, accuracy[sizes == chosen], color=shade, edgecolor="black", zorder=3)
    ax.set_xticks(sizes, map(str, sizes))
    ax.set_xticks([], minor=True)
    ax.set(xlabel="prototypes", ylabel="cross-validated accuracy")
    ax.legend(loc="lower right")
    return Drawing(ax, {"curve": line, "band": band, "choice": point})
