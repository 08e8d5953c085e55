"""Ending a command with one line, when a person or the disk has stopped it."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def ending_plainly(reassurance: str) -> Iterator[None]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(f"\nInterrupted. {reassurance}")
    except OSError as error:
        where = f": {error.filename2 or error.filename}" if error.filename else ""
        sys.exit(f"{error.strerror or error}{where}. {reassurance}")
