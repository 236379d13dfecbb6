"""An output folder's record of finished games, from which an interrupted tournament goes on.

Its first line is the schedule, and each later line a block, or one game of a slow manager's, with its checksum. A line
that a crash cut short, or that is damaged, is reported and played again. Version 2 added a block's luck. Version 3
adds the managers' fingerprints, what they report, moves, and the lines of single games.
"""

import contextlib
import hashlib
import json
import logging
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import ConfigDict, Field

from soccero_agents.arena.blocks import Finished, Played
from soccero_agents.arena.records import Count, Goals, Number, Result, Tallies
from soccero_agents.arena.sandbox import RAISED
from soccero_agents.arena.schedule import Block, Entrant, Pair, Schedule
from soccero_agents.folders import claim_folder, differences
from soccero_gym import Game, Games, InputError
from soccero_gym.errors import printable
from soccero_gym.files import Checked, check_format, reading, write_atomically, write_output

FORMAT, VERSION = "soccero-journal", 3
TRANSCRIPT_FORMAT, TRANSCRIPT_VERSION = "soccero-transcript", 1
NAME = "journal.jsonl"
MAX_LINE_BYTES = 10_000_000
MOST_COMPLAINTS = 3
LONGEST_NAME = 1000  # that a replay may hold

_TWO = Field(min_length=2, max_length=2)


class _Line(Checked):
    model_config = ConfigDict(strict=True)

    complaints: Annotated[list[str | None], _TWO]
    reported: Annotated[list[dict[str, Count]], _TWO] = Field(default=[{}, {}])


class _BlockLine(_Line):
    block: Annotated[list[Count], Field(min_length=4, max_length=4)]
    goals: list[Goals]
    results: list[Result]
    forfeited: list[Count]
    tallies: Annotated[list[Tallies], _TWO]
    heat: Annotated[list[Annotated[list[list[Count]], _TWO]], _TWO]
    luck: list[list[Number]] = Field(default_factory=list)
    moves: list[list[Annotated[int, Field(ge=Games.SANDGLASS)]]] | None = None


class _GameLine(_Line):
    game: Annotated[list[Count], Field(min_length=3, max_length=3)]  # the pairing and the number
    answers: list[Annotated[int, Field(ge=RAISED)]]
    forfeit: Result


def _compact(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))


def _line(data: Any) -> bytes:
    text = _compact(data)
    return f'{{"crc32":{zlib.crc32(text.encode())},"data":{text}}}\n'.encode()


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"cut short or damaged, not JSON ({error})") from None
    if not isinstance(parsed, dict) or "data" not in parsed:
        raise InputError("data: missing")
    return parsed


def _is_whole(line: dict[str, Any]) -> bool:
    return bool(line.get("crc32") == zlib.crc32(_compact(line["data"]).encode()))


def stored_seed(folder: Path) -> Any:
    """That of the journal in the folder, unchecked, or None."""
    with contextlib.suppress(OSError, InputError, LookupError, TypeError), (folder / NAME).open("rb") as file:
        return _parsed(file.readline(MAX_LINE_BYTES))["data"]["plan"]["seed"]
    return None


class Journal:
    """It holds its folder until it is closed.

    Args:
        folder: New, empty, or that of the same schedule.
        schedule: What is being played.
        fingerprints: Each entrant's, or None for one that has none.
        unchanged: The user vouches for those without.

    Raises:
        InputError: The folder has other games, or games of a manager that may have changed since.
    """

    def __init__(self, folder: Path, schedule: Schedule, fingerprints: Sequence[str | None], unchanged: bool) -> None:
        self.path = folder / NAME
        self.blocks: dict[Block, int] = {}  # where each one's line starts
        self._games: dict[tuple[int, ...], int] = {}
        self._schedule = schedule
        plan = json.loads(json.dumps(schedule.to_data()))
        self._header = {"format": FORMAT, "version": VERSION, "plan": plan, "fingerprints": list(fingerprints)}
        self._is_header_old = False
        self._luck_columns = 0
        if schedule.luck:
            from soccero_agents.luck import LuckMeter

            self._luck_columns = LuckMeter(schedule.rules, np.zeros(1, int)).totals().shape[1]
        self._lock = claim_folder(folder, resuming=self.path.is_file())
        try:
            if self.path.is_file():
                stored = self._checked_header()
                self._find_lines()
                self._check_managers(stored, fingerprints, unchanged)
            else:
                write_atomically(self.path, _line(self._header))
        except BaseException:
            self.close()
            raise

    def _checked_header(self) -> dict[str, Any]:
        with self.path.open("rb") as file, reading(self.path):
            try:
                line = _parsed(file.readline(MAX_LINE_BYTES))
                header: dict[str, Any] = line["data"]
                check_format(header, FORMAT, VERSION)
                if not isinstance(header.get("plan"), dict):
                    raise InputError("plan: missing, or not a mapping")
                if not isinstance(header.get("fingerprints", []), list):
                    raise InputError("fingerprints: not a list")
            except InputError as error:
                raise InputError(f"line 1: {error}; use another --out") from None
            if changed := self._changes(header["plan"]):
                raise InputError(f"this folder holds other games ({changed}); repeat those, or use another --out")
            if not _is_whole(line):
                raise InputError("line 1: crc32 does not fit its plan, so the games may be others; use another --out")
        self._is_header_old = header != self._header
        return header

    def _changes(self, stored: dict[str, Any]) -> str:
        """An evaluation may have gained rungs, and a saved manager's path may be spelt in another way."""
        plan: Any = self._header["plan"]
        grown = [key for key in ("entrants", "pairings") if self._schedule.agents and isinstance(stored.get(key), list)]
        stored = stored | {key: stored[key] + plan[key][len(stored[key]) :] for key in grown}
        paths = [
            f"entrants.{index}.name" for index, each in enumerate(self._schedule.entrants) if each.spec.form == "saved"
        ]
        return differences(stored, plan, ignored=("rules_name", *paths))

    def _check_managers(self, header: dict[str, Any], fingerprints: Sequence[str | None], unchanged: bool) -> None:
        """A name does not make a manager the same, since other code or other weights may stand behind it."""
        stored = dict(enumerate(header.get("fingerprints", [])))
        doubted = []
        for index in sorted({index for key in (*self.blocks, *self._games) for index in key[:2]}):
            entrant, now = self._schedule.entrants[index], fingerprints[index]
            then = stored.get(index) if stored else now if _is_told_by_its_entry(entrant) else None
            if now is None or then is None:
                doubted.append(entrant.name)
            elif now != then:
                raise InputError(f"{self.path}: {entrant.name} is not the manager that played; use another --out")
        if doubted and not unchanged:
            raise InputError(
                f"{self.path}: nothing shows that the stored games were played by today's {' and '.join(doubted)}; "
                "add --unchanged if nothing has changed, or else use another --out"
            )

    def _find_lines(self) -> None:
        complaints = []
        with self.path.open("rb") as file:
            offset = len(file.readline())
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 2):
                try:
                    if line.strip():
                        self._note(_parsed(line), offset)
                except InputError as error:
                    complaints.append(f"{self.path}: line {number} is left out: {error}")
                offset += len(line)
        for complaint in complaints[:MOST_COMPLAINTS]:
            logging.getLogger(__name__).warning("%s", printable(complaint))

    def _note(self, line: dict[str, Any], offset: int) -> None:
        data = line["data"]
        is_a_game = isinstance(data, dict) and "game" in data
        self._check_game(_GameLine.checked(data)) if is_a_game else self._check_block(_BlockLine.checked(data))
        if not _is_whole(line):
            raise InputError("crc32 does not fit its data")
        if is_a_game:
            self._games.setdefault(tuple(data["game"]), offset)
        elif "moves" in data or not self._schedule.keeps_moves:
            self.blocks.setdefault(Block(*data["block"]), offset)

    def _check_game(self, line: _GameLine) -> None:
        if tuple(line.game[:2]) not in self._schedule.pairings:
            raise InputError(f"game: {line.game} is not one of these games")
        if max(line.answers, default=0) >= self._schedule.rules.board.actions:
            raise InputError("answers: not all are actions")

    def _check_block(self, line: _BlockLine) -> None:
        a, b, _, games = line.block
        if (a, b) not in self._schedule.pairings or not games:
            raise InputError(f"block: {line.block} is not a block of these games")
        squares = self._schedule.rules.board.squares
        lengths: list[tuple[str, Sequence[Any], int]] = [
            ("goals", line.goals, games),
            ("results", line.results, games),
            ("moves", range(games) if line.moves is None else line.moves, games),
            ("luck", line.luck, games if self._schedule.luck else 0),
            *((f"luck[{game}]", row, self._luck_columns) for game, row in enumerate(line.luck)),
            *((f"heat[{seat}][{kind}]", line.heat[seat][kind], squares) for seat in (0, 1) for kind in (0, 1)),
        ]
        for place, entries, length in lengths:
            if len(entries) != length:
                raise InputError(f"{place} has {len(entries):,} entries, not {length:,}")
        if any(game >= games for game in line.forfeited):
            raise InputError(f"forfeited: the block has only {games} games")

    def _read(self, offset: int) -> dict[str, Any]:
        with self.path.open("rb") as file:
            file.seek(offset)
            data: dict[str, Any] = json.loads(file.readline())["data"]
        return data

    def block(self, block: Block) -> Played:
        """One of `blocks`."""
        return self._read(self.blocks[block])

    def games(self, block: Block) -> dict[int, Finished]:
        """By number, those that were kept before the block was finished."""
        keys = [(block.a, block.b, game) for game in range(block.first, block.first + block.games)]
        lines = [_GameLine.checked(self._read(self._games[key])) for key in keys if key in self._games]
        return {
            each.game[2]: Finished(each.answers, each.forfeit, each.reported, each.complaints, [None, None])
            for each in lines
        }

    def add_block(self, played: Played) -> None:
        """With the replays that were asked for, and any transcripts."""
        block, transcripts = Block(*played["block"]), played.get("transcripts", {})
        for row in range(block.games) if self._schedule.replays else transcripts:
            self._save_replay(block[:2], block.first + row, played["moves"][row], transcripts.get(row, ()))
        left_out = ("transcripts",) if self._schedule.keeps_moves else ("transcripts", "moves")
        self._add({key: each for key, each in played.items() if key not in left_out})

    def add_game(self, pair: Pair, number: int, game: Finished) -> None:
        if self._schedule.replays or any(game.transcripts):
            self._save_replay(pair, number, game.moves, game.transcripts)
        kept = {key: each for key, each in game._asdict().items() if key != "transcripts"}
        self._add({"game": [*pair, number], **kept})

    def _save_replay(self, pair: Pair, number: int, moves: list[int], transcripts: Sequence[str | None]) -> None:
        from soccero_gym.replay import Replay

        names = [self._schedule.entrants[index].name for index in pair]
        path = self.path.parent / "replays" / f"{pair[0] + 1}-{pair[1] + 1}-{number:04}.json"
        start = Game(self._schedule.rules, seed=self._schedule.dice_seed(number))
        path.parent.mkdir(exist_ok=True)
        Replay.from_moves(start, moves, map(_short, names[::-1] if number % 2 else names)).save(path)
        lines = [
            {"format": TRANSCRIPT_FORMAT, "version": TRANSCRIPT_VERSION, "manager": names[seat]}
            | {"side": ("home", "away")[(number + seat) % 2], "transcript": json.loads(transcript)}
            for seat, transcript in enumerate(transcripts)
            if transcript is not None
        ]
        if lines:  # not .json, so that `replays/*.json` is only replays
            text = "".join(json.dumps(line) + "\n" for line in lines)
            write_output(path.with_suffix(".transcript.jsonl"), text.encode())

    def _add(self, data: dict[str, Any]) -> None:
        if self._is_header_old:
            self._renew_header()
        try:
            with self.path.open("a+b") as file:
                file.seek(-1, os.SEEK_END)
                file.write((b"" if file.read(1) == b"\n" else b"\n") + _line(data))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def _renew_header(self) -> None:
        old, newline, lines = self.path.read_bytes().partition(b"\n")
        new = _line(self._header)
        write_atomically(self.path, new + lines)
        shift = len(new) - len(old + newline)
        self.blocks = {block: offset + shift for block, offset in self.blocks.items()}
        self._games = {game: offset + shift for game, offset in self._games.items()}
        self._is_header_old = False

    def close(self) -> None:
        self._lock.release()


def _is_told_by_its_entry(entrant: Entrant) -> bool:
    """Before version 3 there were only names and checksums. That of a module's file says little."""
    if entrant.sha256 is not None:
        return entrant.spec.form != "import"
    return entrant.spec.form == "built-in" and entrant.name.partition(" #")[0] == entrant.spec.name


def _short(name: str) -> str:
    """A name that fits a replay. Long ones that differ anywhere still differ."""
    if len(name) <= LONGEST_NAME:
        return name
    return f"{name[:400]}...{name[-400:]}~{hashlib.sha256(ascii(name).encode()).hexdigest()[:12]}"
