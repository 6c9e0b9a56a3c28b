"""Pictures of the prototypes themselves: series, histograms, images, text or anything else."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mrglvq.dissimilarity import ids
from mrglvq.model.reading import Caller, checked_objects
from mrglvq.plot.style import Drawing, colour, literal, new_figure

#: ``draw(ax, object, color=..., alpha=...)``
type Draw = Callable[..., object]
_MEMBERS, _LETTERS = 40, 60


def _series(ax: Axes, values: Any, **style: Any) -> None:
    ax.plot(values, linewidth=0.6 + style["alpha"], **style)


def _histogram(ax: Axes, values: Any, **style: Any) -> None:
    ax.stairs(values, fill=style["alpha"] < 1, linewidth=1.2, **style)


def _image(ax: Axes, values: Any, **style: Any) -> None:
    if style["alpha"] == 1:  # Members would be hidden.
        side = round(np.size(values) ** 0.5)
        ax.imshow(np.reshape(values, (side, side)) if np.ndim(values) == 1 else values, "gray_r")
        ax.set(xticks=[], yticks=[])


def _text(ax: Axes, text: Any, **style: Any) -> None:
    if style["alpha"] == 1:
        shown = str(text)[:_LETTERS] + "…" * (len(str(text)) > _LETTERS)
        lines = "\n".join(shown[k : k + 21] for k in range(0, len(shown), 21))
        ax.text(0.5, 0.5, literal(lines), ha="center", va="center", family="monospace", **style)
        ax.set(xticks=[], yticks=[])


_KINDS: dict[str, Draw] = {
    "series": _series,
    "histogram": _histogram,
    "image": _image,
    "text": _text,
}


def _painter(clf: Any, draw: str | Draw | None) -> Draw:
    if clf.prototypes_ is None:
        raise ValueError("A model of a matrix holds no objects to draw. Train it with a metric.")
    metric, first = clf.model_.input.metric, clf.prototypes_[0]
    if draw is None:
        is_image = np.ndim(first) > 1 and metric.takes != "series"
        draw = "histogram" if metric.takes_vectors else "image" if is_image else "series"
        draw = "text" if isinstance(first, str) else draw
    if isinstance(draw, str) and draw not in _KINDS:
        raise ValueError(f"draw is a function or one of {', '.join(_KINDS)}, not {draw!r}.")
    paint = _KINDS[draw] if isinstance(draw, str) else draw
    if not metric.says("relative"):
        return paint
    return lambda ax, values, **style: paint(ax, values / np.sum(values), **style)


def _objects(clf: Any, X: Any) -> Any:
    takes = clf.model_.input
    return checked_objects(X, takes, takes.metric, Caller())


def _grid(figure: Figure | None, n_rows: int, n_columns: int) -> Any:
    if figure is None:
        figure = new_figure((2.4 * n_columns, 1.9 * n_rows))
    return figure.subplots(n_rows, n_columns, squeeze=False, sharey=True)


def _names(clf: Any) -> list[str]:
    table = clf.model_.summary()
    return [literal(f"{name!s:.24}") for name in table.get("prototype_id", table["prototype"])]


def prototypes(
    clf: Any,
    X: Any = None,
    y: Any = None,
    *,
    draw: str | Draw | None = None,
    per_class: int = 4,
    figure: Figure | None = None,
) -> Drawing:
    """Draw a row of prototypes for each class, each over the members that are nearest to it.

    Parameters
    ----------
    clf : fitted classifier
        One that was trained on objects.
    X, y : n objects and their labels, optional
        The members. Without `y`, they count under their predicted labels.
    draw : {"series", "histogram", "image", "text"} or callable, optional
        By default it suits the objects. ``draw(ax, object, color=..., alpha=...)`` draws one.
    per_class : int
        The most to show of a class, those with the largest cells first.
    figure : Figure, optional
        An empty one to draw in.

    Returns
    -------
    Drawing
        ``artists["axes"]`` is the grid, with a row per class.
    """
    paint, own, names = _painter(clf, draw), clf.prototype_labels_, _names(clf)
    classes, counts = np.unique(own, return_counts=True)
    grid = _grid(figure, len(classes), min(per_class, int(counts.max())))
    by_size = np.argsort(-clf.cell_sizes_, kind="stable")
    members, labels, distances = [], np.empty(0), np.empty((0, len(own)))
    if X is not None:
        members, distances = _objects(clf, X), clf.prototype_distances(X)
        labels = clf.predict(X) if y is None else np.asarray(ids.aligned(y, X, "y"))
    for row, label in zip(grid, classes, strict=True):
        slots, mates = by_size[own[by_size] == label], np.flatnonzero(labels == label)
        nearest = slots[distances[np.ix_(mates, slots)].argmin(axis=1)]
        for ax, slot in zip(row, slots, strict=False):
            for member in mates[nearest == slot][:_MEMBERS]:
                paint(ax, members[member], color="0.5", alpha=0.2)
            paint(
                ax, clf.prototypes_[slot], color=colour(clf.classes_.searchsorted(label)), alpha=1
            )
            ax.set_title(f"{literal(label)}: {names[slot]}", size="small")
        for ax in row[len(slots) :]:
            ax.set_axis_off()
    return Drawing(grid[0, 0], {"axes": grid})


def explanation(
    clf: Any,
    X: Any,
    position: int = 0,
    *,
    draw: str | Draw | None = None,
    figure: Figure | None = None,
) -> Drawing:
    """Draw a new object beside the prototypes that spoke most for its label, and against it.

    Parameters
    ----------
    clf : fitted classifier
        One that was trained on objects.
    X : n objects
        The new objects.
    position : int
        Which of them to explain.
    draw, figure
        As in `prototypes`.

    Returns
    -------
    Drawing
        ``artists["axes"]`` are the three axes, and ``artists["slots"]`` the two prototypes.
    """
    paint, own, names = _painter(clf, draw), clf.prototype_labels_, _names(clf)
    one, axes = _objects(clf, X)[position], _grid(figure, 1, 3)[0]
    verdicts, distances = clf.verdicts(X), clf.prototype_distances(X)[position]
    label = verdicts.label[position]
    if hasattr(clf, "contributions"):
        pushes = clf.contributions(X)[position]
        slots = pushes.argmax(), pushes.argmin()
    else:
        slots = verdicts.winner[position], np.where(own != label, distances, np.inf).argmin()
    paint(axes[0], one, color="black", alpha=1)
    title = f"new object: {literal(label)}\nsecurity {verdicts.security[position]:.2f}"
    axes[0].set_title(title, size="small")
    for ax, side, slot in zip(axes[1:], ("for", "against"), slots, strict=True):
        paint(ax, one, color="0.3", alpha=0.4)
        paint(
            ax, clf.prototypes_[slot], color=colour(clf.classes_.searchsorted(own[slot])), alpha=1
        )
        title = f"{side}: {names[slot]}\n{literal(own[slot])}, at {distances[slot]:.3g}"
        ax.set_title(title, size="small")
    return Drawing(axes[0], {"axes": axes, "slots": slots})
