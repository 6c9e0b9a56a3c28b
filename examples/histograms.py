"""Communities as counts of species, under KL divergence, with a habitat not seen in training."""

import numpy as np
import pandas as pd

from mrglvq import MRGLVQClassifier, Reject

rng = np.random.default_rng(0)
common = rng.dirichlet(np.ones(40))
mixes = {name: rng.dirichlet(150 * common + 0.1) for name in ("pond", "river", "marsh")}
mixes["hot spring"] = rng.dirichlet(10 * common + 0.1)
habitats = np.tile(list(mixes), 200)
counts = np.array([rng.multinomial(80, rng.dirichlet(80 * mixes[h] + 0.1)) for h in habitats])

first_half, known = np.arange(len(counts)) < 400, habitats != "hot spring"
clf = MRGLVQClassifier(metric="kl", reject=Reject(threshold=0.7, outlier_rate=0.02), random_state=0)
clf.fit(counts[first_half & known], habitats[first_half & known])

reasons = clf.explain(counts[~first_half])["reason"].replace("", "kept")
print(pd.crosstab(habitats[~first_half], reasons, rownames=["habitat"]))
test = ~first_half & known
print(f"held-out accuracy: {clf.score(counts[test], habitats[test]):.3f}")
