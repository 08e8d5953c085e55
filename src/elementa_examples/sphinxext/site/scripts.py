"""Which scripts a page loads: those for its controls, each after any that it uses."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

EVERY_PAGE = (
    "dom page fitting progress/format progress/standing progress/store progress/status path"
)
SEARCH_PAGE = "search/words search/ranking search/results"
_SAVING = "worked notice sets progress/backup progress/attempt progress/onward"
_OVERVIEW = "backup listed review overview transfer"
_MARKING = "numbers tokens pasting patterns marking boxes replies following checker"
FOR_PARTS = {
    "fold": f"folds {_SAVING} checker/givens",
    "choice": f"{_SAVING} checker/choices",
    "quantity": " ".join([_SAVING, *(f"checker/{name}" for name in _MARKING.split())]),
    "download": "worked saving",
    "slider": "worked sliders",
    "control": " ".join(f"progress/{name}" for name in _OVERVIEW.split()),
    "problem-group": "filters",
}
"""By the kind or the class of a node."""


def _add(app: Sphinx, name: str, template: str, context: Any, doctree: Any) -> None:
    parts = doctree.findall(nodes.Element) if doctree else ()
    present = {kind for node in parts for kind in (node.tagname, *node["classes"])}
    lists = [EVERY_PAGE, *(scripts for kind, scripts in FOR_PARTS.items() if kind in present)]
    lists += [SEARCH_PAGE] * (template == "search.html")
    lists += ["frame"] * (app.config.html_theme == "sphinx_book_theme")
    lists += ["preview"] * app.config.elementa_preview
    if template != "search.html":  # It marks the words of Sphinx's search, which ours replaces.
        files = context["script_files"]
        files[:] = [file for file in files if file.filename != "_static/sphinx_highlight.js"]
    title = app.env.titles[app.config.root_doc].astext()
    for script in dict.fromkeys(" ".join(lists).split()):
        data: Any = {"data-book": title} if script == "progress/store" else {}
        app.add_js_file(f"elementa/{script}.js", 600, "defer", **data)


def setup(app: Sphinx) -> None:
    app.add_config_value("elementa_preview", False, "html")
    app.connect("html-page-context", _add)
