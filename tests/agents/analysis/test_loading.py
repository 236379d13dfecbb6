import json

import pytest

from soccero_agents.analysis import load_replay
from soccero_gym import InputError
from tests.agents.analysis.matches import SHORT, open_goal, played, replay_of
from tests.pitch import SHOOT

REPLAY = played(SHORT, "easy", "random")
FILE = bytes(REPLAY)
FIRST = FILE.index(b'"moves":[') + len('"moves":[')


def test_a_file_cut_anywhere_keeps_its_whole_moves():
    for length in [*range(FIRST, FIRST + 45), *range(len(FILE) - 25, len(FILE) + 1)]:
        whole = min(FILE[FIRST:length].count(b"]"), len(REPLAY))
        assert load_replay(FILE[:length]).moves == REPLAY.moves[:whole]


def test_a_shortened_list_need_not_reach_the_score():
    data = json.loads(bytes(replay_of(open_goal([4, 3, 6]), SHOOT, (9, 26))))
    assert load_replay(json.dumps(data | {"moves": data["moves"][:1]}).encode()).score == (0, 0)
    with pytest.raises(InputError, match=r"score is \[9, 9\]"):
        load_replay(json.dumps(json.loads(FILE) | {"score": [9, 9]}).encode())


@pytest.mark.parametrize("damage", [b"#?!,", b'[1,"",', b'[514,"77","0000"],', b'[514,"","0000"],', b"\xff\xfe,"])
@pytest.mark.parametrize("cut", [0, 30])
def test_damage_names_the_move(tmp_path, damage, cut):
    lines = FILE[: len(FILE) - cut].splitlines()
    lines[lines.index(b'"moves":[') + 7] = damage
    (path := tmp_path / "match.json").write_bytes(b"\n".join(lines))
    with pytest.raises(InputError, match=r"match\.json: .*move 7\b"):
        load_replay(path)


@pytest.mark.parametrize("contents", [b"", FILE[: FIRST - 20], b"[" * 100_000, b'{"moves":[', b"{}"], ids=len)
def test_what_is_no_replay_is_refused(contents):
    with pytest.raises(InputError, match=r"before its first move|not a soccero-replay"):
        load_replay(contents)
