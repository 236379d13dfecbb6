"""Files as people write them."""

import os

import numpy as np
import pytest

from soccero_agents.training.config import Config
from soccero_gym import InputError, Rules
from tests.gym.officials import level_tackle, ruling

ENTRIES = ["PEN? VAR", *(f"[K] HR {n}" for n in range(3, 11)), "OFFSIDES", "RED? VAR"]
ROWS = [f"{total},{entry},[M] FR {total}" for total, entry in enumerate(ENTRIES, 2)]
CARD = "roll,home,away\n" + "\n".join(ROWS) + "\n"
CLEAN = Rules.extended(referee={"home": ENTRIES, "away": [f"[M] FR {total}" for total in range(2, 13)]})
CHART = (
    "letter,mood,number,outcome\nM,FR,1 to 12,indirect attack + red tackler\nK,FR,1-12,play on\nK,HR,3,direct defense\n"
)

SAVINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: f"# Schiedsrichter für Zuhause\n{text}".encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "spaces": lambda text: text.replace("\n", " \u00a0\n  ").replace(",", " , ").encode(),
    "upper": lambda text: text.upper().encode(),
    "title case": lambda text: text.title().encode(),
}
each_saving = pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)


def written(folder, name, data):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder / name


@each_saving
def test_a_rules_file_in_any_form(tmp_path, save):
    text = 'base = "extended"\nair = true\nmore_goals = true\nreferee = " home_leaning "\n[board]\nshot_range = 9\n'
    expected = Rules.extended(more_goals=True, referee="home_leaning", board={"shot_range": 9})
    assert Rules.from_file(written(tmp_path, "rules.toml", save(text))) == expected


@each_saving
def test_a_training_config_in_any_form(tmp_path, save):
    text = 'policy = "mlp"\nopponent = "medium-v0"\nlearning_rate = 1e-3\nshaping = 2\n[rules]\nbase = "extended"\n'
    expected = Config(rules=Rules.extended(), policy="mlp", opponent="medium-v0", learning_rate=0.001, shaping=2.0)
    assert Config.of(written(tmp_path, "run.toml", save(text))) == expected


@each_saving
def test_a_card_in_any_form(tmp_path, save):
    assert Rules.extended(referee=written(tmp_path, "card.csv", save(CARD))) == CLEAN


@each_saving
def test_a_chart_in_any_form(tmp_path, save):
    card = {"home": ["[M] FR 4"] * 11, "away": ["[K] HR 3"] * 11}
    clean = Rules.extended(referee=card, chart=written(tmp_path, "clean.csv", CHART))
    assert Rules.extended(referee=card, chart=written(tmp_path, "chart.csv", save(CHART))) == clean


@pytest.mark.parametrize(
    "text",
    [
        CARD.replace(",", ";"),
        CARD.replace(",", "\t"),
        "My referee, 2nd edition\n\n" + CARD.replace(",", ";"),
        "sep=;\n" + CARD.replace(",", ";"),
        CARD.replace("\n", "\n,,\n\n"),
        "roll,home,away\n" + "\n".join(reversed(ROWS)),
        "\n".join(",".join(reversed(line.split(","))) for line in CARD.splitlines()),
        CARD.replace("[K] HR ", "(K) HR "),
        CARD.replace("[K] HR ", "K HR "),
        CARD.replace("[K] HR ", "[k] hr"),
        CARD.replace("OFFSIDES", "offside"),
        CARD.replace("\n", ",\n").replace("away,", "away,notes"),
    ],
)
def test_a_card_as_a_spreadsheet_saves_it(tmp_path, text):
    assert Rules.extended(referee=written(tmp_path, "card.csv", text)) == CLEAN


def test_a_card_as_toml_or_as_a_mapping_in_another_case(tmp_path):
    text = f"Home = {list(CLEAN.referee.home)}\nAWAY = {list(CLEAN.referee.away)}"
    assert Rules.extended(referee=written(tmp_path, "card.toml", text)) == CLEAN
    assert Rules.extended(referee={"HOME": [entry.lower() for entry in ENTRIES], " Away": CLEAN.referee.away}) == CLEAN


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CARD.replace("home", "hoem"), "line 1: no column 'home' .is 'hoem'"),
        (CARD.replace("away", "away,home"), "line 1: the column 'home' is there twice"),
        (CARD.replace("\n4,", "\n3,"), "line 4: roll 3 is also on line 3"),
        (CARD.replace(ROWS[5] + "\n", ""), "no row for roll 7"),
        (CARD.replace("\n4,", "\n13,"), "line 4: roll '13'"),
        (CARD.replace("HR 5", "XR 5"), "line 5, roll 5, column home"),
        (CARD.replace("HR 5", "HR 55"), "line 5.*from 1 to 12"),
        (CARD.replace("[K] HR 5", ""), "line 5, roll 5, column home"),
        (CARD.replace("FR 5", "FR 5,FR 6"), "line 5.*beyond the last column"),
        ("", "no column 'roll'"),
        (b"PK\x03\x04\x00\x01 a workbook", "not a text file"),
        ("#" * 1_000_001, "limit is 1,000,000"),
    ],
    ids=range(12),
)
def test_a_bad_card_names_the_file_the_place_and_the_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=rf"card\.csv.*{words}"):
        Rules.extended(referee=written(tmp_path, "card.csv", text))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("air = true", "base is missing"),
        ('bsae = "basic"', "is 'bsae' meant to be base"),
        ('base = "extnded"', "did you mean 'extended'"),
        ('base = "basic"\nofside = true', "did you mean 'offside'"),
        ('base = "basic"\nair = true\nAIR = false', "air is given twice"),
        ('base = "basic"\nair = ', "Invalid value"),
        ('base = "basic"\n[board]\npitch_widht = 9', "board: unknown setting.*did you mean 'pitch_width'"),
        ('base = "extended"\nreferee = "gone.csv"', "referee: .*gone.csv: no such file"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=range(9),
)
def test_a_bad_rules_file_names_the_file_the_place_and_the_cause(tmp_path, text, words):
    with pytest.raises(ValueError, match=rf"rules\.toml: .*{words}"):
        Rules.from_file(written(tmp_path, "rules.toml", text))


def test_what_is_not_a_regular_file_is_refused_without_being_read(tmp_path):
    os.mkfifo(tmp_path / "pipe.toml")
    for path in (tmp_path, tmp_path / "pipe.toml"):
        with pytest.raises(InputError, match="not a file"):
            Rules.from_file(path)


@pytest.mark.parametrize("path", ['"cards/card.csv"', r"'cards\card.csv'"])
def test_a_path_inside_a_file_is_relative_to_that_file(tmp_path, path):
    written(tmp_path, "cards/card.csv", CARD)
    written(tmp_path, "rules.toml", f'base = "extended"\nreferee = {path}')
    assert Config.of(written(tmp_path, "runs/run.toml", 'rules = "../rules.toml"')).rules == CLEAN


def with_chart(tmp_path, entry, text=CHART):
    return Rules.basic(
        fouls=True, referee={"home": [entry] * 11, "away": [entry] * 11}, chart=written(tmp_path, "chart.csv", text)
    )


def test_an_owner_s_chart_decides_by_letter(tmp_path):
    assert ruling(level_tackle(with_chart(tmp_path, "[M] FR 4"), [1, 1])) == ("indirect", 0, "red tackler")
    assert ruling(level_tackle(with_chart(tmp_path, "[K] FR 4"), [1, 1])) == ("play on", 0)


@pytest.mark.parametrize(
    ("entry", "text", "words"),
    [
        ("FR 4", CHART, r"needs \[M\] or \[K\]"),
        ("[K] NR 4", CHART, r"no row for \[K\] NR 4"),
        ("[K] FR 4", CHART + "both,FR,4,play on", r"line 5: \[M\] FR 4 is also on line 2"),
        ("[K] FR 4", CHART.replace("play on", "play in"), "line 3: .*did you mean 'play on'"),
        ("[K] FR 4", CHART.replace("1-12", "12-Jan"), "line 3: number"),
    ],
)
def test_an_ambiguous_or_incomplete_chart_is_refused(tmp_path, entry, text, words):
    with pytest.raises(InputError, match=words):
        with_chart(tmp_path, entry, text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("name", ["Zoë €", "für “Ã”", "½ ± ° §"])
def test_a_short_file_names_the_same_card_in_every_encoding(tmp_path, encoding, name):
    written(tmp_path, f"{name}.csv", CARD)
    path = written(tmp_path, "rules.toml", f'base="extended"\nreferee="{name}.csv"\n\x1a'.encode(encoding))
    assert Rules.load(path) == CLEAN


def test_a_name_may_start_with_a_tilde_and_a_tilde_may_mean_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    written(tmp_path, "~draft.csv", CARD)
    written(tmp_path, "~draft.toml", 'base = "extended"\nreferee = "~draft.csv"')
    assert Rules.load("~draft.toml") == Rules.from_file("~/~draft.toml") == CLEAN


def test_a_cards_columns_may_be_any_iterable():
    assert Rules.extended(referee={"home": iter(ENTRIES), "away": np.array(CLEAN.referee.away)}) == CLEAN


def test_a_board_changes_only_in_what_is_named(tmp_path):
    small = Rules.load("five_a_side")
    wide = small.replace(board={"goal_width": 5})
    assert wide.board.differences(small.board) == ["goal_width"] and wide.turns_per_half == small.turns_per_half
    assert Rules.load(written(tmp_path, "wide.toml", 'base = "Five a side"\n[board]\ngoal_width = 5')) == wide
    line = ((6, 1), (2, 5), (4, 5), (8, 5), (10, 5))
    assert small.replace(board={"formation": line}).board.away_formation == line
    assert small.replace(board={"home_formation": line}).board.away_formation == small.board.away_formation
