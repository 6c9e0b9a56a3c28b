"""What the readers return."""

from typing import TYPE_CHECKING, Any, NamedTuple

from mrglvq.checks import Array

if TYPE_CHECKING:
    import pandas as pd


class Table(NamedTuple):
    """Values with ids. `fit` and `predict` take it as it is.

    Attributes
    ----------
    values : ndarray of shape (n, m)
        A memory map for a .npy file.
    row_ids, column_ids : list of str or None
        As the file spells them.
    maximum : float or None
        For converted similarities, what they were subtracted from.
    """

    values: Array
    row_ids: list[str] | None = None
    column_ids: list[str] | None = None
    maximum: float | None = None

    def to_frame(self) -> "pd.DataFrame":  # noqa: UP037
        """Return a pandas DataFrame of shape (n, m) over the same memory."""
        import pandas as pd

        return pd.DataFrame(self.values, self.row_ids, self.column_ids, copy=False)


class Objects(NamedTuple):
    """Objects with ids. `fit`, `predict` and `read_labels` take it as it is.

    Attributes
    ----------
    values : list of str, or ndarray of shape (n, features), (n, time) or (n, time, channels)
        Series that are shorter than others end in NaN.
    row_ids, column_ids : list of str or None
        Those of the objects, and the names of the features.
    form : dict of str
        How the file was laid out, which a model remembers: the kind of "file"; the "text", "id",
        "label" and "group" columns; and whether the "samples" were "columns".
    labels, groups : ndarray of shape (n,) or None
        If the file holds them too.
    """

    values: Any
    row_ids: list[str] | None
    column_ids: list[str] | None
    form: dict[str, str]
    labels: Array | None = None
    groups: Array | None = None
