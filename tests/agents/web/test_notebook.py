"""A replay in a notebook's cell."""

import html
import re

import pytest

from soccero_agents.web.notebook import inline
from soccero_agents.web.page import viewer_page
from soccero_gym import Game, InputError
from soccero_gym.replay import Replay


def test_the_frame_holds_the_whole_viewer_and_a_name_stays_text():
    replay = Replay.from_moves(Game("five_a_side", seed=0), [-1], ('"></iframe><script>', "Zoë"))
    frame = inline(replay, height=500)._repr_html_()
    held = re.fullmatch(r'<iframe [^<>]*sandbox="allow-scripts"[^<>]*500px[^<>]*srcdoc="([^"<>]*)"></iframe>', frame)
    assert html.unescape(held[1]) == viewer_page(replay)
    assert frame.isascii()


def test_a_path_is_refused_with_the_way_to_read_it():
    with pytest.raises(InputError, match=r"Replay\.load"):
        inline("match.json")
