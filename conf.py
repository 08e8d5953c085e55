"""Sphinx settings for the book."""

project = "Elementa"
author = "The Elementa authors"
language = "en"
extensions = ["elementa_examples.sphinxext"]

html_theme = "sphinx_book_theme"
html_title = "Elementa"
html_favicon = "docs/_static/mark.svg"
html_copy_source = False
html_permalinks = False
html_use_index = False
html_sidebars = {"**": ["masthead.html", "contents.html"]}
html_context = {
    "default_mode": "auto",
    "shortcuts": {
        "Problems": "appendix/problems",
        "Progress": "appendix/review",
        "Glossary": "appendix/glossary",
    },
}
html_theme_options = {
    "article_header_start": ["toggle-primary-sidebar.html", "home-link.html"],
    "footer_content_items": ["colophon.html"],
    "navbar_persistent": [],
    "pygments_dark_style": "a11y-high-contrast-dark",
    "pygments_light_style": "a11y-high-contrast-light",
    "search_bar_text": "Search, or type an id",
    "toc_title": "On this page",
    "use_download_button": False,
    "use_fullscreen_button": False,
}
