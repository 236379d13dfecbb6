import json

import pytest


@pytest.fixture
def write_scenario(tmp_path):
    """Writes a striker against a keeper, with some keys changed. A key set to None is left out."""

    def lines(table):
        return "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items() if value is not None)

    def write(position=(), end=(), **top):
        top = {"format": "soccero-scenario", "version": 1, "opponent": "random", "rules": "extended", **top}
        position = {"home": [[9, 1], [9, 20]], "away": [[9, 25], [3, 8]], "ball": [9, 20], **dict(position)}
        end = {"success": "goal", "turns": 1, **dict(end)}
        rules = f"[rules]\n{lines(top.pop('rules'))}" if isinstance(top["rules"], dict) else ""
        path = tmp_path / "drill.toml"
        path.write_text(f"{lines(top)}{rules}[position]\n{lines(position)}[end]\n{lines(end)}")
        return path

    return write


@pytest.fixture(scope="module")
def no_preferences():
    """An untrained `SquareNet` already beats `random`. Without its preferences it has to learn that."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("soccero_agents.policies.squares.PREFERENCES", {})
        yield
