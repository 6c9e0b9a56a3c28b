"""The experiments of Nana Abeka Otoo's thesis on label security, over 100 splits in place of one.

The protocol: standardise on the training part, split 80:20, one prototype per class,
fuzziness 2, threshold h = 0.7. The pictures go to examples/output.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from mrglvq import MRGLVQClassifier, plot
from mrglvq.vector import CELVQ, GLVQ, GMLVQ

(OUTPUT := Path(__file__).parent / "output").mkdir(exist_ok=True)
SETS = {"Iris": load_iris(), "WDBC": load_breast_cancer()}
PROTOCOL = {"prototypes_per_class": 1, "fuzziness": 2, "reject": 0.7, "random_state": 0}
MODELS = {
    "GLVQ": GLVQ(beta=None, **PROTOCOL),
    "GMLVQ": GMLVQ(beta=None, **PROTOCOL),
    "CELVQ": CELVQ(**PROTOCOL),
    "median GLVQ": MRGLVQClassifier(metric="euclidean", search="em", **PROTOCOL),
}
FIGURES = {
    "Acc": "accuracy",
    "Acc_h": "kept_accuracy",
    "zeta": "certainty",
    "zeta at h": "kept_certainty",
}
THESIS = {
    ("Iris", "GLVQ"): (0.83, 1.00, 0.860, 1.00),
    ("Iris", "GMLVQ"): (0.83, 0.84, 0.857, 0.90),
    ("Iris", "CELVQ"): (0.83, 1.00, 0.860, 1.00),
    ("WDBC", "GLVQ"): (0.87, 0.94, 0.875, 0.960),
    ("WDBC", "GMLVQ"): (0.90, 0.94, 0.905, 0.935),
    ("WDBC", "CELVQ"): (0.89, 1.00, 0.895, 1.000),
}


def run(model, X, y, split):
    """Fit on one split, and return its standardised test part."""
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=split)
    scaler = StandardScaler().fit(X_train)
    model.fit(scaler.transform(X_train), y_train)
    return scaler.transform(X_test), y_test


def cell(values, claimed=None):
    """Summarise the splits in which the figure is defined, that is, something was kept."""
    defined = np.compress(~np.isnan(values), values)
    text, inside = "nothing kept", False
    if len(defined):
        low, median, high = np.percentile(defined, [2.5, 50, 97.5])
        text, inside = f"{median:.2f} ({low:.2f}-{high:.2f})", low <= (claimed or 0) <= high
    if claimed is None:
        return text
    return f"{text}; {claimed:.2f}" if inside else f"{text}; **{claimed:.2f} outside**"


def table(header, rows):
    for cells in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(cells), "|")
    print()


def tables(title, features):
    overall, by_prototype = [], []
    for data_name, data in SETS.items():
        for name, model in MODELS.items():
            X = data.data[:, features]
            reports = [model.security_report(*run(model, X, data.target, s)) for s in range(100)]
            claims = THESIS.get((data_name, name), [None] * 4)
            values = ([getattr(report, field) for report in reports] for field in FIGURES.values())
            kept = f"{np.median([report.coverage for report in reports]):.0%}"
            overall.append([data_name, name, *map(cell, values, claims, strict=True), kept])
            for k, label in enumerate(data.target_names):
                both = [(r.prototype_certainty[k], r.kept_prototype_certainty[k]) for r in reports]
                by_prototype.append([data_name, name, label, *map(cell, np.transpose(both))])
    print(f"{title}: median (95% range) over 100 splits; then the thesis's figure\n")
    table(["data", "model", *FIGURES, "kept"], overall)
    table(["data", "model", "prototype", "zeta_w", "zeta_w at h"], by_prototype)


def figures(data_name, data):
    figure, axes = plt.subplots(2, len(MODELS), figsize=(19, 9), layout="constrained")
    for (name, model), (top, bottom) in zip(MODELS.items(), axes.T, strict=True):
        X, y = run(model, data.data[:, :2], data.target_names[data.target], split=0)
        plot.decision_regions(model, X, y, ax=top).ax.set_title(name)
        plot.security_map(model, X, y, ax=bottom)
        for ax in top, bottom:
            across, up = (name.removesuffix(" (cm)") for name in data.feature_names[:2])
            ax.set(xlabel=f"{across}, standardised", ylabel=f"{up}, standardised")
    figure.savefig(OUTPUT / f"thesis_{data_name.lower()}.png", dpi=80)


tables("The first two features", slice(2))
tables("All features", slice(None))
for item in SETS.items():
    figures(*item)
