"""Colours, markers and axes."""

from typing import Any, NamedTuple

from matplotlib.axes import Axes

#: The palette of Okabe and Ito, which people with any common colour blindness can tell apart.
COLOURS = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"
#: Seven colours and ten shapes give 70 different pairs.
MARKERS = "o", "s", "^", "D", "v", "P", "X", "<", ">", "p"


class Drawing(NamedTuple):
    """The axes, and what was drawn on them by name."""

    ax: Axes
    artists: dict[str, Any]


def colour(code: int) -> str:
    """Return the colour of a class."""
    return COLOURS[code % len(COLOURS)]


def marker(code: int) -> str:
    """Return the marker of a class."""
    return MARKERS[code % len(MARKERS)]


def literal(text: object) -> str:
    """Keep matplotlib from reading a user's text as mathematics."""
    return str(text).replace("$", r"\$")


def axes(ax: Axes | None) -> Axes:
    """Return `ax`, or those of a new figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained")[1]
