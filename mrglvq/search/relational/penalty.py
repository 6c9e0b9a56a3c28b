"""Ridge regression on class indicators: its penalty, and its predictions for left-out objects."""

import numpy as np

from mrglvq.checks import Array

#: The penalties to try, per column.
_GRID = 10 ** np.arange(-4, 2.1, 0.5)


def indicators(codes: Array, weight: Array, n_classes: int) -> Array:
    """Return a column per class, 1 for its objects, less the weighted mean."""
    targets = np.tile(-np.bincount(codes, weight, n_classes) / weight.sum(), (len(codes), 1))
    targets[np.arange(len(codes)), codes] += 1
    return targets


def left_out(residuals: Array, root: Array, weight: Array, groups: Array | None) -> Array:
    """Return the residuals that each object would have if it, and its group, were left out.

    The fit's hat matrix is ``root @ root.T * weight``.
    """
    free = np.maximum(1 - weight * np.einsum("ij,ij->i", root, root), 1e-6)
    result: Array = residuals / free[:, None]
    if groups is not None:
        order = np.argsort(groups, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
            factor = np.sqrt(weight[rows, None])
            part, own = root[rows] * factor, residuals[rows] * factor
            if len(rows) > root.shape[1]:  # The same inverse, through the smaller side.
                inner = (1 + 1e-6) * np.eye(root.shape[1]) - part.T @ part
                result[rows] = (own + part @ np.linalg.solve(inner, part.T @ own)) / factor
            elif len(rows) > 1:
                outer = (1 + 1e-6) * np.eye(len(rows)) - part @ part.T
                result[rows] = np.linalg.solve(outer, own) / factor
    return result


def best_penalty(Z: Array, codes: Array, weight: Array, groups: Array | None) -> float:
    """Return the penalty per column of `Z` with the least error on left-out objects or groups."""
    targets = indicators(codes, weight, codes.max() + 1)
    scaled = np.sqrt(weight / weight.sum())[:, None]
    Z, targets = ((A - (scaled * scaled).T @ A) * scaled * len(A) ** 0.5 for A in (Z, targets))
    strengths, directions = np.linalg.eigh(Z @ Z.T)
    strengths, projected = np.maximum(strengths, 0), directions.T @ targets
    errors = []
    for penalty in _GRID * Z.shape[1]:
        kept = strengths / (strengths + penalty)
        residuals = targets - directions @ (kept[:, None] * projected)
        root = np.hstack([directions * np.sqrt(kept), scaled])  # The last column is the mean's.
        errors.append(np.square(left_out(residuals, root, np.ones(len(root)), groups)).sum())
    return float(_GRID[np.argmin(errors)])
