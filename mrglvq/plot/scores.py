"""Pictures of an evaluation: the confusion matrix and ROC curves."""

import numpy as np
from matplotlib.axes import Axes
from sklearn import metrics

from mrglvq.evaluation import Evaluation
from mrglvq.plot.style import COLOURS, Drawing, axes, colour, literal

#: With more classes than this, the cells are too small for their counts.
_COUNTED = 16


def _check(evaluation: Evaluation) -> None:
    if not isinstance(evaluation, Evaluation):
        raise TypeError(f"Pass the result of mrglvq.evaluate, not a {type(evaluation).__name__}.")


def confusion_matrix(evaluation: Evaluation, *, ax: Axes | None = None) -> Drawing:
    """Draw how often each true class was predicted as each class, shaded by its share of the row.

    Parameters
    ----------
    evaluation : Evaluation
        From `mrglvq.evaluate`.
    ax : matplotlib Axes, optional
        Where to draw; by default in a new figure.
    """
    _check(evaluation)
    ax, counts, names = (
        axes(ax),
        evaluation.confusion_matrix,
        list(map(literal, evaluation.classes)),
    )
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    image, size = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1), np.clip(130 / len(names), 4, 10)
    bar = ax.figure.colorbar(image, ax=ax, label="share of the true class", shrink=0.8)
    texts = [
        ax.text(
            j,
            i,
            counts[i, j],
            ha="center",
            va="center",
            size=size,
            color="white" if shares[i, j] > 0.55 else "black",
        )
        for i, j in (np.argwhere(counts) if len(names) <= _COUNTED else ())
    ]
    ticks = range(0, len(names), -(-len(names) // 50))
    shown, is_long = [names[k] for k in ticks], sum(map(len, names)) > 40
    ax.set_xticks(ticks, shown, size=size, rotation=90 * is_long)
    ax.set_yticks(ticks, shown, size=size)
    ax.set(xlabel="predicted class", ylabel="true class")
    return Drawing(ax, {"matrix": image, "colorbar": bar, "counts": texts})


def roc_curves(evaluation: Evaluation, *, ax: Axes | None = None) -> Drawing:
    """Draw each class against the rest. Of many classes, the legend names the worst.

    Parameters
    ----------
    evaluation, ax
        As in `confusion_matrix`.
    """
    _check(evaluation)
    ax, truth, curves = axes(ax), evaluation.predictions["true_label"], []
    for code, label in enumerate(evaluation.classes):
        if (truth == label).any() and (code or len(evaluation.classes) > 2):
            rates = metrics.roc_curve(truth == label, evaluation.chances[:, code])[:2]
            curves.append((metrics.auc(*rates), literal(label), rates))
    if len(curves) > len(COLOURS):
        curves.sort(key=lambda curve: curve[0])
    named = len(curves) if len(curves) <= len(COLOURS) else len(COLOURS) - 2
    lines = [
        ax.plot(
            *rates,
            color=colour(k) if k < named else "0.75",
            lw=1.5 if k < named else 0.8,
            zorder=2 + (k < named),
        )[0]
        for k, (_, _, rates) in enumerate(curves)
    ]
    texts = [f"{name}, area {area:.3f}" for area, name, _ in curves[:named]]
    texts += [f"{len(curves) - named} others"] * (named < len(curves))
    ax.plot([0, 1], [0, 1], color="0.6", linestyle="--", linewidth=1)
    ax.set(xlabel="false positive rate", ylabel="true positive rate", aspect="equal")
    ax.legend(lines[: len(texts)], texts, loc="lower right", fontsize="small")
    return Drawing(ax, {"curves": lines})
