"""Families of DNA-like strings under edit distance."""

import numpy as np

from mrglvq import MRGLVQClassifier

rng = np.random.default_rng(0)


def mutated(sequence, edits):
    letters = list(sequence)
    for _ in range(edits):
        at = rng.integers(len(letters))
        letters[at : at + rng.integers(2)] = rng.choice(list("ACGT"), rng.integers(2))
    return "".join(letters)


root = "".join(rng.choice(list("ACGT"), 40))
ancestors = [(family, mutated(root, 12)) for family in ("red", "red", "green", "blue")]
families, sequences = zip(*[(name, mutated(s, 20)) for name, s in ancestors * 100], strict=True)

clf = MRGLVQClassifier(4, metric="levenshtein", random_state=0).fit(sequences[:300], families[:300])

print(clf.prototype_summary().assign(sequence=clf.prototypes_).to_string(index=False))
print(f"held-out accuracy: {clf.score(sequences[300:], families[300:]):.3f}")
