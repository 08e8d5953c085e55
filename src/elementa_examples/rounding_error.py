"""When two floats differ only by rounding error. Printing, claims, draws and keys all ask here."""

import math
from contextvars import ContextVar
from typing import Any

import numpy as np

LAST_BITS = 3
"""Floats this many units of their last bit apart stand for one number, wherever they came from."""
MOST = 1e-11
"""Rounding error is never taken to pass this share of the numbers that it arose among."""


class ErrorEstimator:
    """Knows how a page came by its numbers. Outside a page, nothing is known."""

    def error(self, x: float) -> float | None:
        """Return how much rounding error the arithmetic that gave `x` may have left in it."""
        return None

    def may_reach(self, x: float, unit: float) -> bool:
        """Say, without working it out, whether that error could be as large as `unit`."""
        return False

    def lost(self, x: float) -> float:
        """Return how far `x` may be from its value, by an underflow, a saturation or the like."""
        return 0.0

    def rounded_off(self, x: float) -> float:
        """Return how far `x` is from what it would be if the page's code had not rounded."""
        return 0.0


UNKNOWING = ErrorEstimator()
ESTIMATOR: ContextVar[ErrorEstimator] = ContextVar("estimator", default=UNKNOWING)


def reach(x: Any, among: float = 1.0) -> Any:
    """Return the most rounding error that `x` may hold, if it arose `among` such numbers."""
    return MOST * np.maximum(np.abs(x), among)


def near(a: Any, b: Any) -> Any:
    """Say, entry by entry, whether two values are close enough for rounding error to part them."""
    with np.errstate(all="ignore"):
        return (a == b) | (np.isfinite(a) & (np.abs(a - b) <= reach(a)))


def _same(a: float, b: float, error: float | None, if_unsure: bool) -> bool:
    gap, size = abs(a - b), max(abs(a), abs(b))
    if a.is_integer() and b.is_integer() and size < 2**53:
        return False
    if a and b and gap <= LAST_BITS * math.ulp(size):
        return True
    if error is None:
        errors = [e for x in (a, b) if x and (e := ESTIMATOR.get().error(x)) is not None]
        error = sum(errors) if errors else None
    return if_unsure if error is None else gap <= error


def same(a: Any, b: Any, error: float | None = None, *, if_unsure: bool = False) -> Any:
    """Say, entry by entry, whether two floats differ only by rounding error.

    0.1 + 0.2 - 0.3 and 0.5**54 are one float, so its look cannot tell. Where it is in doubt, the
    page's estimator is asked, unless the caller knows the `error`.
    """
    if isinstance(a, float) and isinstance(b, float):  # The same, without NumPy's overhead.
        is_near = abs(a - b) <= MOST * max(abs(a), 1) < math.inf
        return np.bool_(a == b or (is_near and _same(float(a), float(b), error, if_unsure)))
    a, b = np.broadcast_arrays(np.asarray(a, float), np.asarray(b, float))
    agree = np.array(near(a, b))
    for at in np.flatnonzero(agree & (a != b)):
        agree.flat[at] = _same(float(a.flat[at]), float(b.flat[at]), error, if_unsure)
    return agree[()]
