"""Which digits of a number get printed, and whether they are all of it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

import numpy as np

from .rounding_error import ESTIMATOR, MOST, same

PLACES = 4
SPOILT = (
    "the computer's rounding error has reached every digit of this value\n"
    "    compute it in a way that does not cancel. "
    "If the page means to show that, write \\val[machine]{...}"
)
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


@dataclass(frozen=True)
class Style:
    """How to print. The flags, but for `strict`, are the options of `\\val[...]`."""

    places: int = PLACES
    strict: bool = False  # Never go beyond `places`, even to finish an exact value.
    sci: bool = False
    frac: bool = False
    commas: bool = False
    nonfinite: bool = False
    machine: bool = False


STYLE: ContextVar[Style] = ContextVar("style", default=Style())  # noqa: B039 (frozen)


@contextmanager
def styled(**changes: Any) -> Iterator[None]:
    """Print with some fields of the current style changed."""
    token = STYLE.set(replace(STYLE.get(), **changes))
    try:
        yield
    finally:
        STYLE.reset(token)


@dataclass(frozen=True)
class Printed:
    """A number as it is shown: `digits` × 10^`exponent`."""

    digits: Decimal
    exponent: int
    exact: bool

    @property
    def unit(self) -> float:
        """One unit of the last printed place, or zero if nothing was rounded."""
        return 0.0 if self.exact else 10.0 ** (self.exponent - _decimals(self.digits))


def _decimals(number: Decimal) -> int:
    return max(0, -int(number.as_tuple().exponent))


def _significant(number: Decimal) -> int:
    return len(number.normalize(_WIDE).as_tuple().digits)


def meant(value: Any, error: float | None = None) -> Decimal:
    """Return the decimal that a finite value stands for: 0.3 for 0.30000000000000004."""
    if isinstance(value, Decimal):
        return value
    if isinstance(value, int | np.integer | np.bool_):
        return Decimal(int(value))
    if not math.isfinite(value):
        raise ValueError(
            f"the value is {value}; write \\val[nonfinite]{{...}} if the page means it"
        )
    if isinstance(value, np.floating) and not isinstance(value, float):
        # str() gives the shortest decimal at the value's own width, so a float32 0.1 stays 0.1.
        short = Decimal(str(value))
        is_short = not value.is_integer() and _significant(short) <= np.finfo(type(value)).precision
        return short if is_short else _WIDE.divide(*value.as_integer_ratio())
    x = float(value)
    if x.is_integer() and abs(x) < 2**53:
        return Decimal(x)
    if abs(x) < MOST and not STYLE.get().sci and same(x, 0.0, error):
        return Decimal(0)
    # A small difference of ordinary numbers has their absolute error, not their relative one.
    shorts = [(Decimal(f"{x:.12g}"), 9), (Decimal(f"{x:.11f}"), 7 if abs(x) >= 1e-7 else 0)]
    for short, most in shorts:
        # In a large number, the last bit is worth a printed place.
        if _significant(short) <= most and (
            float(short) == x or (abs(x) < 1e9 and same(x, float(short), error))
        ):
            return short
    return Decimal(repr(x))


class Spoilt(ArithmeticError):
    """Rounding error has reached a value's first figure."""


def _true_places(x: float, places: int, exponent: int, *, is_tiny: bool) -> int:
    """Return how many of a float's places rounding error has left alone. It may be negative."""
    estimator, unit = ESTIMATOR.get(), 10.0 ** (exponent - places)
    error = (estimator.error(x) or 0.0) if is_tiny or estimator.may_reach(x, unit) else 0.0
    # The estimate is some times the worst case, so it must pass the unit well to count.
    error = max(error if error > 3 * unit else 0.0, estimator.lost(x))
    return places if error < unit else exponent - math.ceil(math.log10(min(2 * error, 1e300)))


def printed(value: Any, *, beside: float | None = None) -> Printed:
    """Round a finite number. A tiny one shows as zeros if it is nothing `beside` its neighbours."""
    style, number = STYLE.get(), meant(value)
    if not number or (isinstance(value, int | np.integer | np.bool_) and not style.sci):
        return Printed(number or Decimal(0), 0, exact=True)
    # A long decimal may be all of a number, or merely where its float ran out.
    ends = _significant(number) <= 15 or not isinstance(value, float) or number == Decimal(value)

    number = number.normalize(_WIDE)
    step = Decimal(1).scaleb(-style.places)
    brief = _significant(number) <= 4 and not style.strict
    huge = abs(number) >= (1e9 if _decimals(number) else 1e15)
    tiny = style.places > 0 and float(step) * (beside or 0) <= 2 * abs(number) < step
    exponent = 0
    if style.sci or huge or (_decimals(number) > 7 if brief else tiny):
        exponent = number.adjusted()
        number = number.scaleb(-exponent, _WIDE)

    # A value halfway between two roundings is printed whole: paper and Python round it differently.
    halfway = abs(_WIDE.remainder(number, step)) == step / 2 and not style.strict
    if ends and (_decimals(number) <= style.places or brief or halfway):
        return Printed(number, exponent, exact=True)
    # `sci` is the way to see what a cancellation has left.
    if isinstance(value, float) and not (style.sci and same(value, 0.0)):
        places = _true_places(value, style.places, exponent, is_tiny=exponent < 0)
        if places < style.places and tiny and not style.sci:
            return Printed(Decimal(0).quantize(step), 0, exact=False)
        if places < 0:
            raise Spoilt(SPOILT)
        step = Decimal(1).scaleb(-places)
    rounded = number.quantize(step, context=_WIDE)
    if exponent and abs(rounded) == 10:
        rounded, exponent = (rounded / 10).quantize(step), exponent + 1
    return Printed(rounded if rounded else abs(rounded), exponent, exact=False)


def product(a: Printed, b: Printed) -> Printed:
    """Multiply as a calculator would, from the digits shown. A rounded factor rounds the result."""
    whole = _WIDE.multiply(a.digits, b.digits).scaleb(a.exponent + b.exponent, _WIDE)
    if (a.exact and b.exact) or any(factor.exact and not factor.digits for factor in (a, b)):
        return printed(whole)
    with styled(strict=True, sci=bool(a.exponent or b.exponent)):
        shown = printed(whole)
    step = Decimal(1).scaleb(-STYLE.get().places)
    return Printed(shown.digits.quantize(step, context=_WIDE), shown.exponent, exact=False)


def plain(value: Any, places: int | None = None) -> str:
    """Return a number as ordinary text, for a figure's labels and its description."""
    if np.isinf(float(value)):
        return "∞" if value > 0 else "−∞"
    with styled(**({} if places is None else {"places": places, "strict": True})):
        shown = printed(value, beside=math.inf)
    power = f" × 10^{shown.exponent}" if shown.exponent else ""
    return f"{shown.digits:f}{power}".replace("-", "−")
