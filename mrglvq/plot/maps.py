"""Maps of a model: where each class rules, and how secure its labels are there."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity import ids
from mrglvq.estimators.base import PrototypeClassifier
from mrglvq.plot.plane import Plane, lay_out
from mrglvq.plot.style import COLOURS, Drawing, axes, colour, literal, marker
from mrglvq.security.rejection import RejectLike

#: With more classes than this, names at the prototypes take the place of a legend.
_LEGEND_LIMIT = 2 * len(COLOURS)


def decision_regions(
    clf: PrototypeClassifier,
    X: Any,
    y: ArrayLike | None = None,
    *,
    embedding: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Drawing:
    """Draw each class's region, the objects and the prototypes.

    With two features, the regions are exact. For a matrix, raw objects or more features, the
    objects are embedded in the plane, and the regions are interpolated between them.

    Parameters
    ----------
    clf : fitted classifier
        Any of this package's.
    X : as for ``clf.predict``
        The objects to show.
    y : array-like, optional
        Their true labels, for the markers; by default the predicted ones.
    embedding : array-like of shape (n, 2), optional
        Coordinates to use in place of classical scaling.
    """
    plane, shown, ax = lay_out(clf, X, embedding), _shown(X, y, clf.predict(X)), axes(ax)
    n_classes, grid = len(clf.classes_), clf.model_.labels(plane.grid)
    regions = _image(
        ax,
        plane,
        np.searchsorted(clf.classes_, grid),
        alpha=0.22,
        cmap=ListedColormap([colour(code) for code in range(n_classes)]),
        vmin=-0.5,
        vmax=n_classes - 0.5,
        interpolation="nearest",
    )
    return Drawing(ax, {"regions": regions, **_foreground(ax, clf, plane, grid, shown)})


def security_map(
    clf: PrototypeClassifier,
    X: Any,
    y: ArrayLike | None = None,
    *,
    reject: RejectLike = None,
    embedding: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Drawing:
    """Draw label security as shades of grey, and ring the objects that are rejected.

    `reject` is a rule in place of the model's own. The rest is as in `decision_regions`; the
    rings follow the model itself, never the interpolation.
    """
    plane, verdicts = lay_out(clf, X, embedding), clf.verdicts(X)
    grid = clf.model_.verdicts(plane.grid)
    shown, ax = _shown(X, y, verdicts.label), axes(ax)
    shades = ListedColormap(np.linspace([0.45] * 3, [1.0] * 3, 256))
    image = _image(
        ax,
        plane,
        grid.security,
        cmap=shades,
        vmin=1 / len(clf.classes_),
        vmax=1,
        interpolation="bilinear",
    )
    bar = ax.figure.colorbar(image, ax=ax, label="label security")
    rejected = plane.objects[clf.thresholds(reject).rejects(verdicts)]
    size = 3.5 * _point_size(plane)
    rings = _scatter(ax, rejected, size, facecolor="none", linewidth=0.8, zorder=3)
    key = _key(markersize=9, color="black", fillstyle="none")
    foreground = _foreground(ax, clf, plane, grid.label, shown, {"rejected": key})
    return Drawing(ax, {"security": image, "colorbar": bar, "rejected": rings, **foreground})


def _shown(X: Any, y: ArrayLike | None, predicted: Array) -> Array:
    if y is None:
        return predicted
    return checks.as_truth(ids.aligned(y, X, "y"), predicted)


def _point_size(plane: Plane) -> float:
    return float(np.clip(8000 / len(plane.objects), 3, 26))


def _scatter(ax: Axes, points: Array, size: float, edge: str = "black", **style: Any) -> Any:
    return ax.scatter(points[:, 0], points[:, 1], size, edgecolor=edge, **style)


def _key(marker: str = "o", **style: Any) -> Line2D:
    return Line2D([], [], linestyle="", marker=marker, **style)


def _image(ax: Axes, plane: Plane, values: Array, **style: Any) -> Any:
    extent = plane.xs[0], plane.xs[-1], plane.ys[0], plane.ys[-1]
    return ax.imshow(
        values.reshape(len(plane.ys), -1), extent=extent, origin="lower", aspect="auto", **style
    )


def _foreground(
    ax: Axes,
    clf: PrototypeClassifier,
    plane: Plane,
    grid: Array,
    labels: Array,
    keys: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Draw the boundaries, the objects, the prototypes and the legend."""
    regions = grid.reshape(len(plane.ys), -1)
    drawn: dict[str, Any] = {"boundaries": [], "objects": [], "prototypes": [], "names": []}
    classes, legend = np.append(clf.classes_, np.setdiff1d(labels, clf.classes_)), []
    for code, label in enumerate(classes):
        if 0 < (region := regions == label).sum() < region.size:
            drawn["boundaries"].append(
                ax.contour(plane.xs, plane.ys, region, [0.5], colors="0.15", linewidths=0.7)
            )
        look: dict[str, Any] = {"color": colour(code), "marker": marker(code)}
        objects = plane.objects[labels == label]
        prototypes = plane.prototypes[clf.prototype_labels_ == label]
        drawn["objects"].append(
            _scatter(ax, objects, _point_size(plane), "white", linewidth=0.3, zorder=2.5, **look)
        )
        drawn["prototypes"].append(_scatter(ax, prototypes, 130, linewidth=1.6, zorder=4, **look))
        if len(classes) <= _LEGEND_LIMIT:
            legend.append((_key(**look), literal(label)))
        elif len(prototypes):
            drawn["names"].append(_name(ax, literal(label), prototypes[0]))
    key = _key(markersize=11, color="0.75", markeredgecolor="black", markeredgewidth=1.6)
    legend += [(handle, name) for name, handle in {"prototype": key, **(keys or {})}.items()]
    inches = ax.bbox.width / ax.figure.dpi
    drawn["legend"] = ax.legend(
        *zip(*legend, strict=True),
        loc="upper center",
        bbox_to_anchor=(0.5, -0.13),
        frameon=False,
        ncols=max(int(inches / 1.05), 2),
        fontsize="small",
        columnspacing=1,
        handletextpad=0.2,
    )
    ax.set(xlabel=literal(plane.axis_names[0]), ylabel=literal(plane.axis_names[1]))
    return drawn


def _name(ax: Axes, text: str, place: Array) -> Any:
    halo = [withStroke(linewidth=2, foreground="white")]
    return ax.annotate(
        text,
        tuple(place),
        (6, 6),
        textcoords="offset points",
        fontsize="small",
        zorder=5,
        path_effects=halo,
    )
