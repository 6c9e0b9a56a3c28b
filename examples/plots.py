"""Every plot, on wines and handwritten digits. The pictures go to examples/output."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_wine
from sklearn.model_selection import train_test_split

from mrglvq import MRGLVQClassifier, plot

(OUTPUT := Path(__file__).parent / "output").mkdir(exist_ok=True)
wine = load_wine(as_frame=True)
y = "cultivar " + (wine.target + 1).astype(str)
two = wine.data[["alcohol", "flavanoids"]]
images, digits = load_digits(return_X_y=True)
some = np.flatnonzero(np.isin(digits, [3, 8, 9]))[::2]
D, digits = cdist(images[some], images[some], "cityblock"), digits[some]

on_features = MRGLVQClassifier(4, metric="euclidean", reject=0.8, random_state=0).fit(two, y)
on_matrix = MRGLVQClassifier(3, reject=0.8, random_state=0).fit(D, digits)

for draw in plot.decision_regions, plot.security_map:
    figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.8), layout="constrained")
    draw(on_features, two, y, ax=left).ax.set_title("Wines, from two features")
    draw(on_matrix, D, digits, ax=right).ax.set_title("Digits, from a matrix of distances")
    figure.savefig(OUTPUT / f"{draw.__name__}.png", dpi=100)

X_train, X_test, y_train, y_test = train_test_split(two, y, test_size=0.5, random_state=0)
figure, axes = plt.subplots(1, 3, figsize=(13, 4.2), layout="constrained")
for fuzziness in "auto", 2:
    clf = MRGLVQClassifier(6, metric="euclidean", fuzziness=fuzziness, random_state=0)
    report = clf.fit(X_train, y_train).security_report(X_test, y_test)
    plot.accuracy_reject_curve(report, ax=axes[0], label=f"fuzziness {fuzziness}")
    plot.reliability_diagram(report, ax=axes[1], label=f"fuzziness {fuzziness}")
plot.training_curve(clf.set_params(search="em").fit(X_train, y_train).model_, ax=axes[2])
figure.savefig(OUTPUT / "curves.png", dpi=100)
print(f"held-out accuracy: {report.accuracy:.3f}")
