"""Newton's method, which fits every logistic regression here."""

from collections.abc import Callable

import numpy as np

from matchweek.ratings.arrays import Floats

STEPS = 6  # the losses are convex and nearly quadratic, and each step doubles the digits that are right


def minimise(derivatives: Callable[[Floats], tuple[Floats, Floats]], size: int) -> Floats:
    """The `size` weights with the least loss, starting from zeros. `derivatives` gives its gradient and Hessian."""
    weights = np.zeros(size)
    for _ in range(STEPS):
        gradient, hessian = derivatives(weights)
        weights = weights - np.linalg.solve(hessian, gradient)
    return weights
