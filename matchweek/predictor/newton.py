"""Newton's method, which fits every logistic regression here."""

from collections.abc import Callable

import numpy as np

from matchweek.ratings.arrays import Floats

STEPS = 6  # the losses are convex and nearly quadratic, and each step doubles the digits that are right
_SMALL_STEP = 1e-3  # after which the weights are right to about its square


def minimise(derivatives: Callable[[Floats], tuple[Floats, Floats]], size: int, near: Floats | None = None) -> Floats:
    """The `size` weights with the least loss. `derivatives` gives its gradient and Hessian.

    The search starts from zeros, or else from weights that are `near`, and then ends with its first small step.
    """
    weights = np.zeros(size) if near is None else near
    for _ in range(STEPS):
        gradient, hessian = derivatives(weights)
        step = np.linalg.solve(hessian, gradient)
        weights = weights - step
        if near is not None and np.abs(step).max() < _SMALL_STEP:
            break
    return weights
