"""What every long call shares."""

import sys
import time
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

Progress: TypeAlias = bool | Callable[[str], object]
RandomState: TypeAlias = "int | np.random.RandomState | np.random.Generator | None"
T = TypeVar("T")


def seed_from(random_state: Any) -> Any:
    """A generator gives a seed. Anything else is the library's to judge."""
    if hasattr(random_state, "bytes"):
        return int.from_bytes(random_state.bytes(4), "little")
    return random_state


def run(call: Callable[..., T], *args: Any, interrupted: Callable[[T], object]) -> T:
    """Return `call(*args)`, showing progress as the keywords in the last of `args` ask.

    After Ctrl-C, `interrupted` makes the KeyboardInterrupt's `result` from what was found.
    """
    keywords, line = args[-1], None
    if not callable(keywords["progress"]):
        line = keywords["progress"] = _ProgressLine() if keywords["progress"] else None
    try:
        return call(*args)
    except KeyboardInterrupt as interrupt:
        found = getattr(interrupt, "result", None)
        vars(interrupt)["result"] = None if found is None else interrupted(found)
        raise
    finally:
        if line is not None:
            line.write("")


class _ProgressLine:
    """One line on standard error, drawn over and over, and erased at the end."""

    def __init__(self) -> None:
        self.start, self.width = time.monotonic(), 0

    def __call__(self, text: str) -> None:
        self.write(f"{time.monotonic() - self.start:.0f} s: {text or 'preparing'}")

    def write(self, line: str) -> None:
        if line or self.width:
            end = "" if line else "\r"
            print(f"\r{line:{self.width}}", end=end, file=sys.stderr, flush=True)
        self.width = len(line)
