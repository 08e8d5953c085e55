"""The check that a problem's notebook carries. This file is copied into it, from its imports on."""

import base64
import json
import re
from typing import Any

import numpy as np


def read(hidden: str) -> Any:
    return json.loads(base64.b64decode(hidden))


def is_right(got: Any, right: Any, tolerance: Any) -> bool:
    right = np.squeeze(right)
    if right.dtype.kind == "U":  # Tokens, in a string or a list.
        pieces = [" ".join(map(str, np.ravel(x))) for x in (got if right.ndim else [got])]
        pieces = [re.split("→|->|=", piece)[0] for piece in pieces]  # A merge may give its result.
        tokens = [" ".join(re.findall(r"[\w</>#]+", piece)).lower() for piece in pieces]
        return tokens == [text.lower() for text in right.flat]
    got = np.squeeze(np.asarray(got, float))
    if got.shape != right.shape:
        raise ValueError(f"its shape is {got.shape}, where {right.shape} is wanted")
    return bool((np.abs(got - right) <= np.squeeze(tolerance)).all())


def check(mine: dict[str, Any], key: list[tuple[str, Any, Any, str]]) -> str:
    done = [row for row in key if mine.get(row[0], ...) is not ...]
    for name, right, tolerance, step in done:
        try:
            if not is_right(mine[name], right, tolerance):
                return f"The first wrong quantity is {name}. See {step}."
        except (TypeError, ValueError) as error:
            return f"The first wrong quantity is {name}: {error}. See {step}."
    if left := [row[0] for row in key if row not in done]:
        return f"{'Right so far. ' * bool(done)}Still to do: {', '.join(left)}."
    return "Every quantity is right."
