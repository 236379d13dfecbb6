"""Sphinx's settings. The pages are plain Markdown, and what only the site has is made here from their lists."""

import argparse
import importlib
import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from sphinx.application import Sphinx

from soccero_agents.cli.main import COMMANDS
from soccero_gym import __version__

DOCS = Path(__file__).parent
GENERATED = DOCS / "_api"
MODULES = re.findall(r"^\| `(soccero_[\w.]+)` \|", (DOCS / "api.md").read_text(encoding="utf-8"), re.MULTILINE)

project, release = "Soccero Gym", __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 4
smartquotes = False  # which would turn an option's two hyphens into a dash
default_role = "literal"

html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = html_show_sphinx = html_copy_source = False

add_module_names = False
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autoclass_content = "both"
maximum_signature_line_length = 90
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"


def _toctree(entries: list[str], caption: str = "") -> str:
    return "\n```{toctree}\n:hidden:\n" + f":caption: {caption}\n" * bool(caption) + "\n".join(["", *entries, "```\n"])


def _navigation(index: str) -> str:
    """A part of the sidebar for each of the index's lists."""
    parts = [part.partition("\n") for part in index.split("\n## ")[1:]]
    links = re.compile(r"^- \[(.+?)\]\((\S+)\.md\)", re.MULTILINE)
    return "".join(_toctree([f"{text} <{to}>" for text, to in links.findall(body)], name) for name, _, body in parts)


def _options(command: str) -> str:
    module = importlib.import_module(f"soccero_agents.cli.{command}")
    parser = argparse.ArgumentParser(f"soccero {command}", description=module.__doc__)
    vars(parser)["color"] = False
    module.add_arguments(parser)
    actions = [each for each in parser._actions if isinstance(each, argparse._SubParsersAction)]
    parsers = [parser, *(inner for action in actions for inner in action.choices.values())]
    return f"\n## {command}\n" + "".join(f"\n```text\n{each.format_help()}```\n" for each in parsers)


def _without_folder_links(link: re.Match[str]) -> str:
    """The site offers a file of the project for download, but can only name a folder."""
    text, path = link.groups()
    if not (DOCS.parent / path).is_dir():
        return link[0]
    return f"`{path}`" if text.strip("`") == path else f"{text} (`{path}`)"


def _complete_page(app: Sphinx, page: str, source: list[str]) -> None:
    source[0] = re.sub(r"\[([^]]+)\]\(\.\./([^)]+)\)", _without_folder_links, source[0])
    if page == "index":
        source[0] += _navigation(source[0])
    elif page == "commands":
        source[0] = re.sub(r"^\| `(\w+)` \|", r"| [`\1`](#\1) |", source[0], flags=re.MULTILINE)
        source[0] += "".join(map(_options, COMMANDS))
    elif page == "api":
        source[0] = re.sub(r"^\| `(soccero_[\w.]+)` \|", r"| [`\1`](_api/\1.rst) |", source[0], flags=re.MULTILINE)
        source[0] += _toctree([f"_api/{module}" for module in MODULES])


def _write_module_pages(app: Sphinx) -> None:
    GENERATED.mkdir(exist_ok=True)
    for stale in GENERATED.iterdir():
        stale.unlink()
    homes: dict[int, str] = {}  # a class or a function is described in the first module that has it
    for name in MODULES:
        module = importlib.import_module(name)
        things = {each: getattr(module, each) for each in module.__all__}
        constants = [each for each, thing in things.items() if not callable(thing)]
        homes = {id(thing): name for thing in things.values() if callable(thing)} | homes
        repeated = [each for each, thing in things.items() if homes.get(id(thing), name) != name]
        left_out = ", ".join(["model_config", "model_post_init", *repeated])
        page = f"{name}\n{'=' * len(name)}\n\n.. automodule:: {name}\n   :members:\n   :exclude-members: {left_out}\n"
        page += "   :inherited-members: BaseModel, dict\n" * name.endswith((".arena", ".benchmark"))
        page += "".join(f"\n`{each}` is that of :doc:`{homes[id(things[each])]}`.\n" for each in repeated)
        if constants:
            page += "\nConstants: " + ", ".join(f"`{each}`" for each in constants) + ".\n"
        (GENERATED / f"{name}.rst").write_text(page, encoding="utf-8")


def _tidy_docstring(app: Sphinx, what: str, name: str, subject: Any, options: Any, lines: list[str]) -> None:
    """Drop what pydantic says of every model. And in reStructuredText no letter may follow a backtick: `Game`s."""
    if lines[:1] == [str(BaseModel.__init__.__doc__).splitlines()[0]]:
        lines.clear()
    lines[:] = [re.sub(r"(`[\w.]+`)(?=\w)", r"\1\\ ", line) for line in lines]


def _fields(model: type[BaseModel]) -> str:
    """A model's signature, with those defaults that are short."""
    defaults = {name: "" if each.is_required() else f"={each.default!r}" for name, each in model.model_fields.items()}
    return "(*, " + ", ".join(name + (text if len(text) < 16 else "=...") for name, text in defaults.items()) + ")"


def _tidy_signature(
    app: Sphinx, what: str, name: str, subject: Any, options: Any, signature: str | None, returned: str | None
) -> tuple[str | None, str | None]:
    """Show a model's fields, and put back the names of the arrays' aliases, which autodoc spells out."""
    if what == "class" and isinstance(subject, type) and issubclass(subject, BaseModel):
        return _fields(subject), None
    aliases = {"void": "States", "bool": "Masks", "int64": "Indices", "Any": "Array"}
    array = re.compile(r"[~\w.]*(?:ndarray\[tuple\[[^]]*\], [~\w.]*dtype\[[~\w.]*?(\w+)\]\]|NDArray\[[~\w.]*?(\w+)\])")

    def alias(found: re.Match[str]) -> str:
        element = found[1] or found[2]
        return aliases.get(element, f"NDArray[{element}]")

    return signature and array.sub(alias, signature), returned and array.sub(alias, returned)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", _write_module_pages)
    app.connect("source-read", _complete_page)
    app.connect("autodoc-process-docstring", _tidy_docstring)
    app.connect("autodoc-process-signature", _tidy_signature)
