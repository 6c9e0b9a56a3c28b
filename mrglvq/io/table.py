"""What the readers return."""

from typing import TYPE_CHECKING, NamedTuple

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

    def to_frame(self) -> "pd.DataFrame":
        """Return a pandas DataFrame of shape (n, m) over the same memory."""
        import pandas as pd

        return pd.DataFrame(self.values, self.row_ids, self.column_ids, copy=False)
