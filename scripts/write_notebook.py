"""Write docs/tutorial.ipynb from docs/tutorial.md, which is the one to edit."""

from pathlib import Path

import jupytext
import nbformat

PAGE = Path(__file__).parents[1] / "docs" / "tutorial.md"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def notebook_of(page: Path) -> nbformat.NotebookNode:
    """A cell for each Python block, and for the text between. The same page always gives the same notebook."""
    notebook = jupytext.read(page)
    notebook.metadata = {"kernelspec": KERNEL}
    for number, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{number}", {}
    return notebook


if __name__ == "__main__":
    nbformat.write(notebook_of(PAGE), PAGE.with_suffix(".ipynb"))
