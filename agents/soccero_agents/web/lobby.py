"""The managers and rules on offer, and the open matches. A request can only pick from the menu, never name a file."""

import contextlib
import functools
import re
import secrets
import threading
from collections.abc import Sequence
from time import monotonic
from typing import Annotated, Any

from pydantic import Field

from soccero_agents.analysis.sentences import YOU
from soccero_agents.core import evaluator
from soccero_agents.web.advice import Adviser
from soccero_agents.web.frames import SWITCHES, Data, ground, still
from soccero_agents.web.shelf import MAX_REPLAY_BYTES, Shelf
from soccero_agents.web.table import Table
from soccero_gym import Board, Game, InputError, Manager, Rules
from soccero_gym.errors import MissingExtraError, one_of
from soccero_gym.files import CONFIGS, Model, Switch, Whole, shipped
from soccero_gym.managers import ManagerSpec, built_in_names, close
from soccero_gym.render.scene import DEFAULT_NAMES, Scene
from soccero_gym.rules.settings import NEEDS
from soccero_gym.seeds import checked_seed

OWN_REFEREE = "as in the rules"

MANAGERS = {  # its strength and its play; the weakest first
    "random": ("plays at random", "Makes any legal move, and almost never scores."),
    "beginner": ("very weak", "Jogs to the ball and pokes it forwards. A good first opponent."),
    "novice": ("weak", "Passes, shoots from an angle, and goes for the ball anywhere."),
    "amateur": ("modest", "Also dribbles, but moves only one player a turn."),
    "easy": ("fair", "Runs at the ball, carries it at the goal, and shoots."),
    "medium": ("good", "Looks for a sight of goal, tackles from afar, and blocks."),
    "hard": ("strong", "Weighs every run, kick and tackle against the dice."),
    "staller": ("strong, wastes time", "Plays as hard does until it leads, and then only keeps the ball."),
    "champion": ("strongest", "Trained by playing itself. It beats all the others."),
}
RULES = {
    "basic": "Run, pass, tackle and shoot. The one to learn with.",
    "extended": "Adds high balls, headers, fouls, a diving keeper and set pieces.",
    "five_a_side": "The basic rules on a small board, for a quick match.",
}
REFEREES = {
    OWN_REFEREE: "A referee's card decides equal dice in a tackle. The shipped rules have none.",
    "none": "No card is read after equal dice in a tackle.",
    "neutral": "Gives the attack about half of the calls on equal dice in a tackle.",
    "strict": "Never lets play go on after equal dice in a tackle, and books most tacklers.",
    "lenient": "Mostly lets play go on after equal dice in a tackle.",
    "home_leaning": "Favours the home side after equal dice in a tackle.",
}
MAX_OPEN_MATCHES = 32
IDLE_SECONDS = 3600  # after which an unfinished match may make room for a new one


class FullError(Exception):
    """There are too many open matches."""


class Seat(Model):
    manager: str | None = None  # None is a person
    name: Annotated[str, Field(max_length=40)] = ""


class Start(Model):
    """The position of an opened replay after so many moves."""

    replay: str
    move: Whole


class Order(Model):
    """A new match, as a page asks for it: under rules from the menu, or from a `start`, which has its own."""

    home: Seat
    away: Seat
    start: Start | None = None
    rules: str | None = None
    switches: dict[str, Switch] = Field(default_factory=dict)
    turns_per_half: Whole | None = None
    referee: str = OWN_REFEREE
    sandglass: Switch = False
    leaves: str = ""  # the match that the page is leaving


class Lobby:
    """`managers`, `rules` and `coach` come from the command line, so they may be paths."""

    def __init__(
        self,
        managers: Sequence[str] = (),
        rules: str = "basic",
        coach: str | None = None,
        sandglass: bool = False,
        seed: int | None = None,
        trust_zip: bool = False,
    ) -> None:
        self._trust_zip = trust_zip
        self.rules = {name: Rules.load(name) for name in dict.fromkeys([rules, *shipped("rules")])}
        for name in managers:
            close(self._load(name, self.rules[rules]))
        if coach is not None:
            evaluator(self._spec(coach, self.rules[rules]), self.rules[rules])  # it says why one cannot coach
        built_in = [name for name in built_in_names() if not re.search(r"-v\d+$", name)]
        ladder = [name for name in MANAGERS if name in built_in]
        self.managers = list(dict.fromkeys([*ladder, *built_in, *managers]))
        self.referees = [OWN_REFEREE, "none", *(shipped("referees") if (CONFIGS / "referees").is_dir() else ())]
        seats = [None, *managers][-2:] if managers else [None, "easy"]
        self._first = {"home": seats[0], "away": seats[1], "rules": rules, "sandglass": sandglass}
        self._coach, self._other_coaches = coach, [*managers, *({"champion"} & {*built_in})]
        self._seed = None if seed is None else checked_seed(seed)
        self._offered: dict[Board, list[str]] = {}
        self._matches: dict[str, Table] = {}
        self._lock, self._opened = threading.Lock(), 0
        self.shelf = Shelf()
        self.adviser = functools.lru_cache(MAX_OPEN_MATCHES)(lambda rules: Adviser(rules, self.analyst(rules)))
        self._opinion_of = functools.lru_cache(MAX_OPEN_MATCHES)(self._find_opinion)

    def _spec(self, name: str, rules: Rules) -> ManagerSpec:
        return ManagerSpec.of(name, rules, trust_zip=self._trust_zip)

    def _load(self, name: str, rules: Rules) -> Manager:
        return self._spec(name, rules).load()

    def _plays(self, name: str, rules: Rules) -> bool:
        try:
            close(self._load(name, rules))
        except (InputError, MissingExtraError):
            return False
        return True

    def offered(self, rules: Rules) -> list[str]:
        """The managers that can play under these rules. Only the board keeps one out."""
        if rules.board not in self._offered:
            self._offered[rules.board] = [name for name in self.managers if self._plays(name, rules)]
        return self._offered[rules.board]

    def menu(self) -> Data:
        keys, rules = (*SWITCHES, "turns_per_half"), next(iter(self.rules.values()))
        return {
            "managers": [[name, *MANAGERS.get(name, ("", ""))] for name in self.managers],
            "rules": [
                [name, {key: getattr(each, key) for key in keys}, self.offered(each), RULES.get(name, str(each))]
                for name, each in self.rules.items()
            ],
            "switches": SWITCHES,
            "needs": NEEDS,
            "referees": [[name, REFEREES.get(name, "")] for name in self.referees],
            "replayBytes": MAX_REPLAY_BYTES,
            "first": self._first,
            "ground": ground(rules, DEFAULT_NAMES),  # to stand behind the dialog
            "frame": still(Scene.of(Game(rules)), 0),
        }

    def open(self, order: Order) -> str:
        """Start a match, and return its key."""
        start = None if order.start is None else self._start(order, order.start)
        rules, seats = self._rules(order) if start is None else start.rules, (order.home, order.away)
        chosen = [None if seat.manager is None else one_of("manager", seat.manager, self.managers) for seat in seats]
        managers = [None if name is None else self._load(name, rules) for name in chosen]
        unnamed = (YOU, YOU) if any(chosen) else DEFAULT_NAMES
        names = [seat.manager or seat.name.strip() or other for seat, other in zip(seats, unnamed, strict=True)]
        with self._lock:
            self._make_room(order.leaves)
            seed, key = checked_seed(None) if self._seed is None else self._seed + self._opened, secrets.token_hex(8)
            game = Game(rules, seed) if start is None else start.clone(seed)
            self._matches[key] = Table(game, managers, names, order.sandglass, seed)
            self._opened += 1
        return key

    def position(self, replay: str, moves: int) -> Game:
        """Of an opened replay, to play on from."""
        if (study := self.shelf.find(replay)) is None:
            raise InputError("that replay is no longer on the server; open it again")
        if (game := study.replay.game(moves)).over:
            raise InputError("the match is over there, so there is nothing to play")
        return game

    def _start(self, order: Order, start: Start) -> Game:
        if settings := order.model_fields_set & {"rules", "switches", "turns_per_half", "referee"}:
            raise InputError(f"a match that is played on keeps its rules, so it takes no {min(settings)}")
        return self.position(start.replay, start.move)

    def _rules(self, order: Order) -> Rules:
        if order.rules is None:
            raise InputError("rules: missing")
        settings: Data = {one_of("switch", key, SWITCHES): on for key, on in order.switches.items()}
        if order.turns_per_half is not None:
            settings["turns_per_half"] = order.turns_per_half
        if one_of("referee", order.referee, self.referees) != OWN_REFEREE:
            settings |= {"referee": order.referee} | ({"chart": None} if order.referee == "none" else {})
        return self.rules[one_of("rules", order.rules, self.rules)].replace(**settings)

    def _make_room(self, left: str) -> None:
        if len(self._matches) < MAX_OPEN_MATCHES:
            return
        idle = monotonic() - IDLE_SECONDS
        spare = [
            key
            for key, match in self._matches.items()
            if match.game.over or match.used < idle or (key == left and not match.has_moved)
        ]
        if not spare:
            raise FullError(f"{MAX_OPEN_MATCHES} matches are open, which is the limit. Finish one first.")
        self._matches.pop(min(spare, key=lambda key: self._matches[key].used)).close()

    def unfinished(self) -> list[tuple[str, str]]:
        """The key and the title of each, the newest first."""
        with self._lock:
            return [(key, match.title) for key, match in reversed(self._matches.items()) if not match.game.over]

    def find(self, key: str) -> Table | None:
        if match := self._matches.get(key):
            match.used = monotonic()
        return match

    def analyst(self, rules: Rules) -> ManagerSpec | None:
        """Who advises and analyses: the coach that was asked for, if it fits the rules. None is the usual one."""
        fits = self._coach is not None and self._opinion_of(self._coach, rules) is not None
        return self._spec(str(self._coach), rules) if fits else None

    def opinion(self, match: Table) -> tuple[str, Any] | None:
        """A trained manager's name and evaluator: the one asked for, or one that is playing, or any other that fits."""
        playing = [name for name, is_person in zip(match.names, match.people, strict=True) if not is_person]
        for name in filter(None, (self._coach, *playing, *self._other_coaches)):
            if found := self._opinion_of(name, match.game.rules):
                return name, found
        return None

    def _find_opinion(self, name: str, rules: Rules) -> Any:
        with contextlib.suppress(InputError, MissingExtraError):  # it has none, or is for another board
            if not (spec := self._spec(name, rules)).is_external:
                return evaluator(spec, rules)
        return None
