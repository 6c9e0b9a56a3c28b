"""Handwritten digits as histograms of ink, under the asymmetric KL divergence."""

import numpy as np
from scipy.stats import entropy
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from mrglvq import MedianRelationalGLVQ

images, digits = load_digits(return_X_y=True)
train, test, Y, truth = train_test_split(images + 1, digits, stratify=digits, random_state=0)


def divergences(objects):
    return np.array([entropy(histogram, train, axis=1) for histogram in objects])


model = MedianRelationalGLVQ.train(divergences(train), Y, 3, random_state=0)
predicted = MedianRelationalGLVQ.classify(divergences(test), model)

for digit in range(10):
    print(f"prototypes of {digit}:", *model.prototype_indices[model.prototype_labels == digit])
print(f"{model.n_prototypes} prototypes out of {len(train)} images")
print(f"held-out accuracy: {np.mean(predicted == truth):.3f}")
