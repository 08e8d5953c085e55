"""Putting a sheet's files in the place of the last one's: all of them, or none."""

import signal
from collections.abc import Collection, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory


def replace(folder: Path, old: Collection[str], new: Mapping[str, bytes]) -> None:
    """Everything is written before anything is moved, and a move that fails undoes the others."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".draft-") as name:
        draft = Path(name)
        for file, content in new.items():
            (draft / file).write_bytes(content)
        moves = [(folder / file, draft / f"old-{file}") for file in old]
        moves += [(draft / file, folder / file) for file in new]
        handlers = {s: signal.signal(s, signal.SIG_IGN) for s in (signal.SIGINT, signal.SIGTERM)}
        done: list[tuple[Path, Path]] = []
        try:
            for source, target in moves:
                done.append((source, source.replace(target)))
        except OSError:
            for source, target in reversed(done):
                target.replace(source)
            raise
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
