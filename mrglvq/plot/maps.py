"""Maps of a model: which class each object gets, and how secure its label is."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity import ids
from mrglvq.estimators.base import PrototypeClassifier
from mrglvq.plot.plane import Grid, lay_out
from mrglvq.plot.style import COLOURS, Drawing, axes, colour, literal, marker
from mrglvq.security.rejection import RejectLike

#: With more classes than this, labels at the prototypes take the place of a legend.
_LEGEND_LIMIT = 2 * len(COLOURS)
_NAMES = 25


def decision_regions(
    clf: PrototypeClassifier,
    X: Any,
    y: ArrayLike | None = None,
    *,
    embedding: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Drawing:
    """Draw the objects by class, and the prototypes.

    With two features, each class's region is drawn exactly, behind the objects in their true
    classes. Anything else is embedded in the plane, where the model knows only the objects: they
    are then shown in their predicted classes, and wrong ones are crossed.

    Parameters
    ----------
    clf : fitted classifier
        Any of this package's.
    X : as for ``clf.predict``
        The objects to show.
    y : array-like of shape (n,), optional
        Their true labels.
    embedding : array-like of shape (n, 2), optional
        Coordinates to use in place of classical scaling.
    ax : matplotlib Axes, optional
        Where to draw; by default in a new figure.
    """
    picture = _Map(clf, X, y, embedding, ax)
    shown, wrong = picture.labels, picture.labels != picture.verdicts.label
    if (grid := picture.plane.grid) is not None:
        classes, found = clf.classes_, clf.model_.labels(grid.source)
        shades = ListedColormap([colour(code) for code in range(len(classes))])
        style = {"cmap": shades, "vmin": -0.5, "vmax": len(classes) - 0.5, "alpha": 0.22}
        codes = np.searchsorted(classes, found)
        picture.drawn["regions"] = picture.background(
            grid, codes, found, interpolation="nearest", **style
        )
    elif y is not None:
        shown = picture.verdicts.label
        picture.mark("wrong label", wrong, marker="x", color="black", linewidth=0.6, s=picture.size)
    return picture.finish(shown)


def security_map(
    clf: PrototypeClassifier,
    X: Any,
    y: ArrayLike | None = None,
    *,
    reject: RejectLike = None,
    embedding: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Drawing:
    """Draw label security, and ring the objects that are rejected.

    With two features, it is the shade of the plane. In an embedding it is the objects' colour,
    and their shape is their class.

    Parameters
    ----------
    clf, X, y, embedding, ax
        As in `decision_regions`.
    reject : Reject, float or dict, optional
        A rule in place of the model's own.
    """
    picture, fill = _Map(clf, X, y, embedding, ax), None
    scale = Normalize(min(1 / len(clf.classes_), picture.verdicts.security.min()), 1)
    if (grid := picture.plane.grid) is not None:
        found, greys = (
            clf.model_.verdicts(grid.source),
            ListedColormap(np.linspace([0.45] * 3, [1.0] * 3, 256)),
        )
        key = picture.background(grid, found.security, found.label, cmap=greys, norm=scale)
    else:
        key = ScalarMappable(scale, colormaps["viridis_r"])
        fill = key.to_rgba(picture.verdicts.security)
    picture.drawn["security"] = key
    picture.drawn["colorbar"] = picture.ax.figure.colorbar(
        key, ax=picture.ax, label="label security"
    )
    rejected = clf.thresholds(reject).rejects(picture.verdicts)
    ring = {"facecolor": "none", "edgecolor": "#B2182B", "linewidth": 0.6}
    picture.mark("rejected", rejected, s=2.6 * picture.size, **ring)
    return picture.finish(picture.labels, fill)


class _Map:
    """A map in the making: what both kinds have in common."""

    def __init__(
        self, clf: PrototypeClassifier, X: Any, y: Any, embedding: Any, ax: Axes | None
    ) -> None:
        self.clf, self.plane, self.verdicts = clf, lay_out(clf, X, embedding), clf.verdicts(X)
        predicted = self.verdicts.label
        self.labels = predicted if y is None else checks.as_truth(ids.aligned(y, X, "y"), predicted)
        self.ax, self.size = axes(ax), float(np.clip(8000 / len(predicted), 3, 26))
        self.drawn: dict[str, Any] = {
            "boundaries": [],
            "objects": [],
            "prototypes": [],
            "names": [],
        }
        self._keys: list[tuple[Any, str]] = []

    def background(self, grid: Grid, values: Array, labels: Array, **style: Any) -> Any:
        """Shade the plane by `values`, and draw the boundaries between its `labels`."""
        for label in self.clf.classes_:
            if 0 < (region := labels.reshape(len(grid.ys), -1) == label).sum() < region.size:
                lines = self.ax.contour(
                    grid.xs, grid.ys, region, [0.5], colors="0.15", linewidths=0.7
                )
                self.drawn["boundaries"].append(lines)
        extent, image = (*grid.xs[[0, -1]], *grid.ys[[0, -1]]), values.reshape(len(grid.ys), -1)
        return self.ax.imshow(image, extent=extent, origin="lower", aspect="auto", **style)

    def mark(self, name: str, which: Array, **style: Any) -> None:
        """Mark some objects, with a key in the legend."""
        self.drawn[name] = self.ax.scatter(*self.plane.objects[which].T, zorder=3, **style)
        self._keys.append((self.drawn[name], name))

    def finish(self, labels: Array, fill: Array | None = None) -> Drawing:
        """Draw the objects by their `labels`, in their class's colour or `fill`; then the rest."""
        ax, plane, own = self.ax, self.plane, self.clf.prototype_labels_
        classes, keys = np.append(self.clf.classes_, np.setdiff1d(labels, self.clf.classes_)), []
        large = float(np.clip(2500 / len(own), 35, 130))
        for code, label in enumerate(classes):
            shade, shape = colour(code) if fill is None else "0.6", marker(code)
            members, chosen = plane.objects[labels == label], plane.prototypes[own == label]
            colours = shade if fill is None else fill[labels == label]
            edges: dict[str, Any] = {
                "marker": shape,
                "edgecolor": "white",
                "linewidth": 0.3,
                "zorder": 2.5,
            }
            self.drawn["objects"].append(
                ax.scatter(members[:, 0], members[:, 1], self.size, color=colours, **edges)
            )
            edges |= {"edgecolor": "black", "linewidth": large / 100 + 0.4, "zorder": 4}
            face = shade if fill is None else "none"
            self.drawn["prototypes"].append(
                ax.scatter(chosen[:, 0], chosen[:, 1], large, facecolor=face, **edges)
            )
            keys.append((Line2D([], [], linestyle="", marker=shape, color=shade), literal(label)))
        keys = keys if len(classes) <= _LEGEND_LIMIT else []
        keys.append(
            (Line2D([], [], linestyle="", marker="o", ms=10, mfc="0.85", mec="black"), "prototype")
        )
        self._name_prototypes(with_labels=len(classes) > _LEGEND_LIMIT)
        widest = max(len(name) for _, name in keys + self._keys)
        columns = max(int(ax.bbox.width / ax.figure.dpi / (0.35 + 0.065 * widest)), 2)
        self.drawn["legend"] = ax.legend(
            *zip(*keys + self._keys, strict=True),
            loc="upper center",
            bbox_to_anchor=(0.5, -0.13),
            frameon=False,
            ncols=columns,
            fontsize="small",
            columnspacing=1,
            handletextpad=0.2,
        )
        ax.set(xlabel=literal(plane.axis_names[0]), ylabel=literal(plane.axis_names[1]))
        return Drawing(ax, self.drawn)

    def _name_prototypes(self, with_labels: bool) -> None:
        """Name those with the largest cells, wherever a name has room."""
        table, points = self.clf.model_.summary(), self.plane.prototypes
        names = table.get("prototype_id", table["prototype"])
        places = (points - self.plane.objects.min(axis=0)) / (
            np.ptp(self.plane.objects, axis=0) + 1e-300
        )
        taken: list[Array] = []
        for k in np.argsort(-table["cell_size"], kind="stable"):
            name = str(names[k]) if len(str(names[k])) <= 16 else f"{str(names[k])[:15]}…"
            text = f"{name}: {table['label'][k]}" if with_labels else name
            room = 0.03 + 0.014 * len(text), 0.045
            if len(taken) < _NAMES and all(
                (abs(places[k] - other) > room).any() for other in taken
            ):
                taken.append(places[k])
                side = 1 if places[k, 0] < 0.85 else -1
                style: dict[str, Any] = {
                    "ha": "left" if side > 0 else "right",
                    "size": "x-small",
                    "zorder": 5,
                    "path_effects": [withStroke(linewidth=2, foreground="white")],
                }
                self.drawn["names"].append(
                    self.ax.annotate(
                        literal(text),
                        tuple(points[k]),
                        (5 * side, 5),
                        textcoords="offset points",
                        **style,
                    )
                )
