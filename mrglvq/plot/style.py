"""Colours, markers, figures and axes."""

from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

#: The palette of Okabe and Ito, which people with any common colour blindness can tell apart.
COLOURS = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"
#: Seven colours and ten shapes give 70 different pairs.
MARKERS = "o", "s", "^", "D", "v", "P", "X", "<", ">", "p"


class Drawing(NamedTuple):
    """The axes, and what was drawn on them by name."""

    ax: Axes
    artists: dict[str, Any]


class TrueTypeFigure(Figure):
    """A figure that embeds TrueType fonts in PDF and PostScript.

    matplotlib's default is Type 3, which journals refuse.
    """

    def savefig(self, fname: Any, **options: Any) -> None:
        """Save the figure, and leave the user's settings as they were."""
        from matplotlib.backends.backend_pdf import PdfPages

        # PdfPages writes its fonts when it closes, and they must match those of each page.
        is_page = isinstance(fname, PdfPages)
        with matplotlib.rc_context(None if is_page else {"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(fname, **options)


def colour(code: int) -> str:
    """Return the colour of a class."""
    return COLOURS[code % len(COLOURS)]


def marker(code: int) -> str:
    """Return the marker of a class."""
    return MARKERS[code % len(MARKERS)]


def literal(text: object) -> str:
    """Keep matplotlib from reading a user's text as mathematics."""
    return str(text).replace("$", r"\$")


def new_figure(size: tuple[float, float] | None = None) -> Figure:
    """Return a figure that pyplot can show. Its `size` is in inches."""
    import matplotlib.pyplot as plt

    return plt.figure(figsize=size, layout="constrained", FigureClass=TrueTypeFigure)


def axes(ax: Axes | None) -> Axes:
    """Return `ax`, or those of a new figure."""
    if ax is not None:
        return ax
    return new_figure().add_subplot()
