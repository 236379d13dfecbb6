"""Our pages as the output of a notebook's cell."""

import html
from dataclasses import dataclass, field

from soccero_agents.analysis import Analysis, Summary
from soccero_agents.web.page import viewer_page
from soccero_agents.web.report import report_page, summary_page
from soccero_gym import InputError
from soccero_gym.errors import shown, whole_number
from soccero_gym.replay import Replay

__all__ = ["inline"]


@dataclass(frozen=True)
class Frame:
    """A whole page in a frame, where its styles and its script cannot reach the notebook."""

    page: str = field(repr=False)
    height: int

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {self.height}px; border: 0"
        page = html.escape(self.page).encode("ascii", "xmlcharrefreplace").decode()  # whatever the host's encoding
        return f'<iframe title="Soccero" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def inline(subject: Replay | Analysis | Summary, height: int = 720) -> Frame:
    """What a notebook shows as the replay viewer, or as the report on an analysis. It needs no server.

    Args:
        subject: A replay, or what `analyse` or `analyse_folder` gave.
        height: In pixels.

    Example:
        >>> inline(Replay.load("match.json"))  # as the last line of a cell
    """
    height = whole_number("height", height, 1, 100_000)
    if isinstance(subject, Replay):
        return Frame(viewer_page(subject), height)
    if isinstance(subject, Analysis):
        return Frame(report_page(subject), height)
    if isinstance(subject, Summary):
        return Frame(summary_page(subject), height)
    raise InputError(f"inline takes a Replay or an analysis, not {shown(subject)}; Replay.load(path) reads a file")
