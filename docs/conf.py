"""Builds the manual as a site: sphinx-build -W docs site/html."""

project = "chronovia"
copyright = "The chronovia developers"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

html_theme = "furo"
html_title = "chronovia"
html_favicon = "images/icon.svg"
html_copy_source = False
highlight_language = "none"

myst_heading_anchors = 3
nb_execution_mode = "off"  # the tests run the tutorial
autodoc_member_order = "bysource"
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented_params"
napoleon_custom_sections = [("Attributes", "params_style")]

CONTENTS = {
    "Start": "qgis your-own-data command-line",
    "Use the results": "results questions report figures comparing",
    "How it works": "three-towns dating model extended-model reading-the-fit uncertainty network",
    "Python": "python tutorial api",
    "Reference": "glossary study-file settings benchmarks architecture",
}


def add_contents(app, page, source):
    """Give the first page the site's menu, which would be clutter in its Markdown."""
    for caption, pages in CONTENTS.items() if page == "index" else ():
        source[0] += "\n".join(
            ["\n```{toctree}", ":hidden:", f":caption: {caption}", *pages.split(), "```"]
        )


def setup(app):
    app.connect("source-read", add_contents)
