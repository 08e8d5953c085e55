"""Building in a work folder, and publishing the result only if nothing is wrong."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.docutils import docutils_namespace, patch_docutils

from ..live import runtime
from . import tex
from .console import Faults, Progress, say
from .folder import Folder, files_in

WITH_PYTHON = {"elementa_live": "1"}
EDITIONS = {"book": "elementa.pdf", "workbook": "elementa-workbook.pdf"}


def _do_small_jobs_in_one_process(app: Sphinx) -> None:
    """Starting workers costs more than reading and writing a page or two."""
    workers = app.parallel

    def for_reading(app: Sphinx, env: object, docnames: list[str]) -> None:
        app.parallel = workers if len(docnames) > 3 else 1

    def for_writing(app: Sphinx, env: object) -> None:
        if not (app.outdir / "index.html").exists():  # Every page is to be written.
            app.parallel = workers

    app.connect("env-before-read-docs", for_reading)
    app.connect("env-updated", for_writing, priority=900)


@dataclass(frozen=True)
class Book:
    source: Path
    folder: Folder
    settings: dict[str, str]

    def run_sphinx(self, builder: str, name: str, settings: dict[str, str]) -> Path:
        """Build into a work folder and return it. Any warning ends the program."""
        out, doctrees, _ = map(self.folder.scratch, (name, "doctrees", "jupyter_execute"))
        try:
            with patch_docutils(Path.cwd()), docutils_namespace():
                app = Sphinx(
                    self.source,
                    Path.cwd(),
                    out,
                    doctrees,
                    builder,
                    self.settings | settings,
                    Progress(),
                    Faults(),
                    warningiserror=True,
                    parallel=os.cpu_count() or 1,
                )
                _do_small_jobs_in_one_process(app)
                app.build()
        except SphinxError as error:
            if isinstance(error.__cause__, OSError):
                raise error.__cause__ from None
            sys.exit(f"The build failed: {error}")
        if app.statuscode:
            sys.exit("The build failed. The last good build is untouched.")
        return out

    def web(self, name: str, settings: dict[str, str], extras: dict[str, Path]) -> None:
        files = files_in(self.run_sphinx("html", name, settings)) | extras
        files.pop(".buildinfo", None)
        folder = self.folder.publish(name, files)
        say(f"Open {folder / 'index.html'}" if name == "html" else f"Built {folder}")


def html(book: Book) -> None:
    book.web("html", {}, {})


def pdf(book: Book) -> tuple[dict[str, Path], list[str]]:
    """Return the files by their published names, and the numbers of the book's parts."""
    from .parts import cut  # Here, to spare every other build the import.

    tex.require_programs()
    folders = [book.run_sphinx("latex", name, {"elementa_edition": name}) for name in EDITIONS]
    files = dict(zip(EDITIONS.values(), tex.typeset(folders), strict=True))
    parts = cut(files[EDITIONS["book"]])
    files |= {f"elementa-part-{number.lower()}.pdf": file for number, file in parts.items()}
    say(f"Wrote {', '.join(files)} in {book.folder.publish('pdf', files)}")
    return files, list(parts)


def site(book: Book) -> None:
    """Build the HTML with Python in its pages, and the PDFs beside it and linked from it."""
    runtime.pack()  # First, so that a missing npm does not cost a whole build.
    files, parts = pdf(book)
    links = {"html_context.pdfs": "1", "html_context.pdf_parts": " ".join(parts)}
    book.web("site", links | WITH_PYTHON, files)


def live(book: Book) -> None:
    book.web("live", WITH_PYTHON, {})
