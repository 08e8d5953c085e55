"""python -m elementa_examples.publish TARGET SOURCEDIR BUILDDIR, from beside conf.py."""

import argparse
import gc
import sys
from pathlib import Path

from .endings import ending_plainly
from .folder import OUTPUTS, Folder, checked
from .serving import serve, serve_built


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m elementa_examples.publish")
    parser.add_argument("target", choices=[*OUTPUTS, "serve", "clean"])
    parser.add_argument("source", type=lambda name: Path(name).expanduser().resolve())
    parser.add_argument("build")
    parser.add_argument("-D", action="append", default=[], metavar="SETTING=VALUE", dest="settings")
    parser.add_argument("--port", type=int, default=8000)
    args = parser.parse_args()
    gc.set_threshold(100_000)  # A build makes millions of nodes, and keeps most of them.
    with ending_plainly("The last good build is untouched."):
        _run(args)
    gc.freeze()  # Collecting them on the way out would be a fifth of a small build.


def _run(args: argparse.Namespace) -> None:
    folder = Folder(checked(args.build, args.source))
    if args.target == "clean":
        with folder:
            return folder.clean()
    if not (args.source / "index.md").is_file():
        sys.exit(f"{args.source} has no index.md")
    if args.target == "serve":
        return serve(args.source, folder, args.settings, args.port)
    from . import targets

    settings = dict(setting.partition("=")[::2] for setting in args.settings)
    with folder:
        getattr(targets, args.target)(targets.Book(args.source, folder, settings))
    if args.target == "live":
        serve_built(folder.path / "live", args.port)


if __name__ == "__main__":
    main()
