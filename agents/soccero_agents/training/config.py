"""A training config: everything that the course of a run depends on, apart from its seed."""

import math
import numbers
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, ValidationInfo, model_validator

from soccero_agents.managers.designs import DEFAULT_DESIGN, DESIGNS, OWN_DESIGN, DesignName
from soccero_agents.managers.networks import Steps
from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.academy import Scenario
from soccero_gym.envs.kernels import MAX_LISTED
from soccero_gym.errors import one_of, shown
from soccero_gym.files import (
    AnyCase,
    AnyPath,
    Model,
    Real,
    Whole,
    beside,
    describe,
    locate,
    plain_name,
    read_json,
    read_toml,
    reading,
    user_path,
)
from soccero_gym.managers import ManagerSpec, built_in_names

MAX_ROLLOUT = 1 << 20  # decisions; each keeps some 4 KB of features
MAX_STARTS = 10_000
SHARD = 256  # matches, unless the config says how many shards there are
SELF = "self"  # among the opponents: the learner and its snapshots
SEARCH = "search"  # as the teacher: a search over the network itself
DEVICES = ("cpu", "cuda", "auto")

Share = Annotated[Real, Field(ge=0, le=1)]
Weight = Annotated[Real, Field(ge=0, le=100)]
Weighted = tuple[tuple[Any, float], ...]

OWN_SETTINGS = sorted({name for each in DESIGNS.values() for name in each.settings.model_fields})
MANAGER_SETTINGS = ("start_from", "opponent", "teacher", "guide")  # the last is among a design's own
LEAGUE_SETTINGS = ("league", "pool", "snapshot_steps", "rating_games")
OFF_AT_ZERO = ("league", "shaping")  # zero says truly that there is none


class Written(str):
    """A manager's name as a file has it. It is relative to the file's folder, and never runs code."""

    folder: Path

    @classmethod
    def within(cls, folder: Path, text: str) -> "Written":
        names = {plain_name(name): name for name in (*built_in_names(), SELF, SEARCH)}
        written = cls(names.get(plain_name(text)) or text.strip().replace("\\", "/"))
        written.folder = folder.absolute()
        return written


def spec_of(source: Any, rules: Rules) -> ManagerSpec:
    """Of any manager that a config holds."""
    if isinstance(source, Written):
        return ManagerSpec.of(str(source), rules, folder=source.folder, code=False)
    return ManagerSpec.of(source, rules)


def is_self(source: Any) -> bool:
    return isinstance(source, str) and source == SELF


def even_parts(total: int, count: int) -> list[range]:
    return [range(total * part // count, total * (part + 1) // count) for part in range(count)]


class Config(Model):
    """The settings of a run, which docs/training.md explains. One that would have no effect is refused.

    Example:
        >>> Config.of({"rules": "basic", "entropy": 0.02}).replace(opponent=["hard", "self"]).matches
        1024
    """

    rules: Rules  # of several, the first
    variants: Weighted = ()  # all the rule sets with their weights, where `rules` gave several
    starts: Any = None  # a tuple of `Game`
    start_from: Any = None
    opponent: Any = None  # a manager, or several as `Weighted`
    teacher: Any = None  # a manager, or SEARCH
    simulations: Annotated[Whole, Field(ge=2, le=1024)] = 16
    full_searches: Annotated[Real, Field(gt=0, le=1)] = 0.5

    policy: Annotated[DesignName, AnyCase] = DEFAULT_DESIGN
    own: Any  # the design's `Settings`, which are written beside the others

    matches: Annotated[Whole, Field(ge=2, le=65536)] = 1024
    shards: Annotated[Whole, Field(ge=1, le=1024)] | None = None
    rollout: Annotated[Whole, Field(ge=1, le=4096)] = 16
    epochs: Annotated[Whole, Field(ge=1, le=100)] = 1
    optimiser: Annotated[Literal["adam", "soap"], AnyCase] = "adam"
    learning_rate: Annotated[Real, Field(gt=0, le=1)] = 0.005
    entropy: Weight = 0.01
    decay_steps: Steps = 500_000
    clip: Annotated[Real, Field(gt=0, le=1)] = 0.2
    discount: Share = 0.98
    gae_lambda: Share = 0.65
    averaging: Annotated[Real, Field(ge=0, lt=1)] = 0.99

    shaping: Weight = 0.0
    winning: Share = 0.6
    fade_steps: Steps = 200_000

    league: Share = 0.1
    pool: Annotated[Whole, Field(ge=1, le=64)] = 4
    snapshot_steps: Steps = 2_000_000
    rating_games: Annotated[Whole, Field(ge=2, le=10_000, multiple_of=2)] = 100
    check_steps: Steps = 100_000

    device: Annotated[Literal["cpu", "cuda", "auto"], AnyCase] = "cpu"
    threads: Annotated[Whole, Field(ge=1, le=256)] = 1

    @classmethod
    def of(cls, source: "Config | Mapping[str, Any] | AnyPath", defaults: Any = None, **changes: Any) -> "Config":
        """From a config, a mapping of settings, a preset's name or a TOML file, whose paths are relative to it.

        Args:
            source: Any of those.
            defaults: For a network of one's own, which takes the place of the `policy`: the settings that suit it.
            changes: Settings in place of the source's.
        """
        if not isinstance(source, Config | Mapping):
            path = locate("config", "training", source)
            table = read_toml(path)
            with reading(path):
                return cls.of(_as_in_file(table, path), defaults, **changes)
        given = {**(source.given() if isinstance(source, Config) else source), **changes}
        if defaults is None:
            return source if isinstance(source, Config) and not changes else cls.checked(given)
        if not isinstance(defaults, Mapping):
            raise InputError(f"a network's defaults must be a dict of training settings, not {shown(defaults)}")
        for name in defaults:
            one_of("setting in a network's defaults", name, NETWORKS_SETTINGS)

        return cls._validated({**given, "policy": OWN_DESIGN}, defaults=defaults)

    @classmethod
    def _validated(cls, data: Any, **context: Any) -> Self:
        try:
            return cls.model_validate(data, context=context)
        except ValidationError as error:
            raise InputError(describe(error)) from None

    @classmethod
    def shorthands(cls) -> tuple[str, ...]:
        """The designs' own settings, which are written beside the others."""
        return tuple(OWN_SETTINGS)

    @model_validator(mode="wrap")
    @classmethod
    def _fill_in(cls, data: Any, validate: Callable[[Any], Self], info: ValidationInfo) -> Self:
        """What is given comes first, then a network's defaults, then the design's. Only the first counts as set."""
        if not isinstance(data, dict):
            return validate(data)
        context = info.context or {}
        for name in data:
            one_of("setting", name, SETTINGS)
        if "rules" not in data:
            raise InputError('rules: missing; write, say, rules = "basic"')
        policy = one_of("policy", plain_name(str(data.get("policy", DEFAULT_DESIGN))), DESIGNS)
        kind = DESIGNS[policy].settings
        filled = {**kind.shared_defaults, **context.get("defaults", {}), **_shaped(data)}
        own = kind.checked({name: data[name] for name in data if name in kind.model_fields and name != "guide"})
        if "guide" in data and "guide" in kind.model_fields:  # in any form of a manager
            own = own.model_copy(update={"guide": data["guide"]})
        config = validate({name: filled[name] for name in filled if name not in OWN_SETTINGS} | {"own": own})
        config.model_fields_set.intersection_update(data)
        for name, reason in config._idle().items():
            if name in data and not context.get("stored") and not (name in OFF_AT_ZERO and data[name] == 0):
                raise InputError(f"{name} has no effect {reason}; leave it out")
        return config

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.matches * self.rollout > MAX_ROLLOUT:
            raise ValueError(f"matches times rollout is {self.matches * self.rollout:,}; the limit is {MAX_ROLLOUT:,}")
        if self.shards is not None and 2 * self.shards > self.matches:
            raise ValueError(f"{self.shards} shards need at least {2 * self.shards} matches, not {self.matches}")
        if self.teacher is not None and self.policy != OWN_DESIGN:
            raise ValueError("only a network of your own learns from a teacher; name one with --network")
        if self.shaping and not self.own.takes_shaping:
            raise ValueError(f'the policy "{self.policy}" takes no shaping; leave it out, or choose another')
        return self

    def _idle(self) -> dict[str, str]:
        """The settings that nothing would read, each with the reason."""
        names = [name for name in OWN_SETTINGS if name not in type(self.own).model_fields] + [*self.own.unused]
        whom = "a network of your own" if self.policy == OWN_DESIGN else f'the policy "{self.policy}"'
        idle = dict.fromkeys(names, f"on {whom}")
        if not self.plays_itself:
            idle |= dict.fromkeys(LEAGUE_SETTINGS, f'without self-play (add "{SELF}" to the opponents for that)')
        if self.searches:
            idle["fade_steps"] = "with a search, whose reward stays as it is"
        else:
            idle |= dict.fromkeys(("simulations", "full_searches"), f'without teacher = "{SEARCH}"')
            if self.start_from is not None or self.teacher is not None:
                idle |= dict.fromkeys(("shaping", "fade_steps"), "with start_from or a teacher: the reward has faded")
        if self.teacher is not None:
            idle |= dict.fromkeys(("clip", "entropy"), "with a teacher, which takes the place of PPO")
        return idle

    def given(self) -> dict[str, Any]:
        """The settings that were set, and not left to a default."""
        given = {name: getattr(self, name) for name in self.model_fields_set}
        own = {name: getattr(self.own, name) for name in self.own.model_fields_set}
        return {**given, **own, "rules": self.variants or self.rules}

    def replace(self, **settings: Any) -> Self:
        """A copy with those `settings`. What was left out stays so, for another design's defaults."""
        return self.checked({**self.given(), **settings})

    def changed(self, **settings: Any) -> Self:
        """`replace`, for a stored config, which spells out the settings that have no effect too."""
        return self._validated({**self.given(), **settings}, stored=True)

    @property
    def rule_sets(self) -> tuple[Rules, ...]:
        """One, or several."""
        return tuple(rules for rules, _ in self.variants) or (self.rules,)

    @property
    def opponents(self) -> Weighted:
        """With their weights."""
        if isinstance(self.opponent, tuple):
            return self.opponent
        return ((SELF if self.opponent is None else self.opponent, 1.0),)

    @property
    def plays_itself(self) -> bool:
        """Whether it has a league, and not only fixed opponents."""
        return any(is_self(source) for source, _ in self.opponents)

    @property
    def searches(self) -> bool:
        """Whether its teacher is a search over the network itself."""
        return isinstance(self.teacher, str) and self.teacher == SEARCH

    @property
    def guide(self) -> Any:
        """The manager that its design builds on, or None."""
        return getattr(self.own, "guide", None)

    def shard_rows(self) -> list[range]:
        """The matches of each shard. The number of workers has no part in it."""
        count = self.shards or min(max(2, self.matches // SHARD), self.matches // 2)
        return even_parts(self.matches, count)

    def with_managers(self, change: Callable[[str, Any], Any]) -> Self:
        """With `change(setting, manager)` in place of each manager that it names."""

        def changed(setting: str, source: Any) -> Any:
            if (
                source is None
                or (setting == "opponent" and is_self(source))
                or (setting == "teacher" and self.searches)
            ):
                return source
            if setting == "opponent" and isinstance(source, tuple):
                return tuple((changed(setting, each), weight) for each, weight in source)
            with reading(setting):
                return change(setting, source)

        update = {setting: changed(setting, getattr(self, setting)) for setting in MANAGER_SETTINGS[:-1]}
        if self.guide is not None:
            update["own"] = self.own.model_copy(update={"guide": changed("guide", self.guide)})
        config = self.model_copy(update=update)
        config.model_fields_set.intersection_update(self.model_fields_set)
        return config

    def with_managers_of(self, other: "Config") -> Self:
        """With the managers that the other names."""
        own = self.own if self.guide is None else self.own.model_copy(update={"guide": other.guide})
        return self.model_copy(update={"own": own} | {name: getattr(other, name) for name in MANAGER_SETTINGS[:-1]})

    def to_data(self) -> dict[str, Any]:
        """Every setting, as JSON can hold it, once the managers are text."""
        data = self.model_dump(mode="json", exclude={"own", "variants", "starts"}) | self.own.model_dump(mode="json")
        if self.variants:
            data["rules"] = [[rules.to_data(), weight] for rules, weight in self.variants]
        if self.starts is not None:
            data["starts"] = [[self.rule_sets.index(each.rules), each.state()["position"]] for each in self.starts]
        return data

    @classmethod
    def from_data(cls, data: Any, folder: Path) -> Self:
        """The reverse of `to_data`, for a file in that folder."""
        if not isinstance(data, dict):
            raise InputError(f"config: should be a mapping of settings, not {shown(data)}")
        stored = data.get("rules")
        is_several = isinstance(stored, list)
        pairs = [(Rules.from_data(each), weight) for each, weight in (_weighted("rules", stored) if is_several else ())]
        data = {**data, "rules": tuple(pairs) or Rules.from_data(stored)}
        if data.get("starts") is not None:
            rule_sets = [rules for rules, _ in pairs] or [data["rules"]]
            with reading("starts"):
                try:
                    data["starts"] = [Game.from_position(rule_sets[at], each, seed=0) for at, each in data["starts"]]
                except InputError:
                    raise
                except (TypeError, ValueError, IndexError):
                    raise InputError("should be a list of pairs, each a rule set's number and a position") from None
        return cls._validated(_with_names_written(data, folder), stored=True)


SETTINGS = [name for name in Config.model_fields if name not in ("own", "variants")] + OWN_SETTINGS
NETWORKS_SETTINGS = [name for name in SETTINGS if name not in ("rules", "policy", *OWN_SETTINGS)]


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _weighted(setting: str, given: Any) -> Weighted:
    """From a mapping to weights, or a list of things or of (thing, weight) pairs. A weight of zero drops its thing."""
    listed = list(given.items() if isinstance(given, Mapping) else given)
    if not 1 <= len(listed) <= MAX_LISTED:
        raise InputError(f"{setting}: list from 1 to {MAX_LISTED}, not {len(listed):,}")
    pairs = [each if isinstance(each, list | tuple) else (each, 1.0) for each in listed]
    for pair in pairs:
        if len(pair) != 2 or not _is_number(pair[1]) or not 0 <= pair[1] < math.inf or pair[1] > 1e100:
            raise InputError(f"{setting}: each takes one weight, a number from 0 up, not {shown(pair)}")
    if not any(weight for _, weight in pairs):
        raise InputError(f"{setting}: every weight is zero")
    return tuple((each, float(weight)) for each, weight in pairs if weight)


def _are_several_rule_sets(given: Any) -> bool:
    """A mapping is one rule set's table, unless its keys are rule sets."""
    if isinstance(given, Mapping):
        return bool(given) and not any(key == "base" or key in Rules.model_fields for key in given)
    return isinstance(given, list | tuple)


def _rules(given: Any, file: Path | None) -> Any:
    """One rule set, or several as `Weighted`."""

    def one(source: Any) -> Rules:
        with reading("rules"):
            if not isinstance(source, Mapping):
                return Rules.load(source, file)
            return Rules.from_table(source, file or Path("config")) if file or "base" in source else Rules(**source)

    if not _are_several_rule_sets(given):
        return one(given)
    weights: dict[Rules, float] = {}
    for source, weight in _weighted("rules", given):
        rules = one(source)
        weights[rules] = weights.get(rules, 0.0) + weight
    return tuple(weights.items()) if len(weights) > 1 else next(iter(weights))


def _starts(given: Any, rule_sets: list[Rules], file: Path | None = None) -> tuple[Game, ...]:
    """From games, or the names of saved games and scenarios."""
    listed = [given] if isinstance(given, Game | str | os.PathLike) else given
    if not isinstance(listed, Games | list | tuple):
        raise InputError(f"should be a list of games, saved games or scenarios, not {shown(given)}")
    if not 1 <= len(listed) <= MAX_STARTS:
        raise InputError(f"list from 1 to {MAX_STARTS:,}, not {len(listed):,}")
    games = tuple(each.clone(seed=0) if isinstance(each, Game) else _named_start(each, file) for each in listed)
    for index, game in enumerate(games):
        if game.phase == "over":
            raise InputError(f"a match cannot start from a game that is over, as number {index} is")
        if game.rules not in rule_sets:
            raise InputError(f"number {index} is under the rules {game.rules}, which are not the config's")
    if unused := set(rule_sets) - {game.rules for game in games}:
        raise InputError(f"none is under the rules {unused.pop()}, which would never be played")
    return games


def _named_start(name: Any, file: Path | None) -> Game:
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"should be a list of games, saved games or scenarios, but holds {shown(name)}")
    if not str(name).lower().endswith(".json"):
        return Scenario.load(locate("scenario", "scenarios", name, file)).game(seed=0)
    path = user_path(name) if file is None else beside(file, str(name))
    data = read_json(path)
    with reading(path):
        return Game.from_state(data).clone(seed=0)


def _shaped(data: dict[str, Any], file: Path | None = None) -> dict[str, Any]:
    """With the rules, the starts and the opponents in the forms that a `Config` keeps."""
    rules = _rules(data["rules"], file)
    variants = rules if isinstance(rules, tuple) else ()
    rule_sets = [each for each, _ in variants] or [rules]
    data = {**data, "rules": rule_sets[0], "variants": variants}
    if data.get("starts") is not None:
        with reading("starts"):
            data["starts"] = _starts(data["starts"], rule_sets, file)
            if len({weight for _, weight in variants}) > 1:
                raise InputError("each has its own rules, so the rule sets' weights have no effect; list them without")
    if isinstance(data.get("opponent"), Mapping | list | tuple):
        data["opponent"] = _weighted("opponent", data["opponent"])
    return data


def _as_in_file(table: dict[str, Any], file: Path) -> dict[str, Any]:
    """With what it names read from beside it."""
    if "rules" in table and "variants" not in table:
        table = _shaped(table, file)
        table["rules"] = table.pop("variants") or table["rules"]
    return _with_names_written(table, file.parent)


def _with_names_written(data: dict[str, Any], folder: Path) -> dict[str, Any]:
    def written(setting: str, name: Any) -> Any:
        if setting == "opponent" and isinstance(name, Mapping | list | tuple):
            return tuple((written("opponent's list", each), weight) for each, weight in _weighted(setting, name))
        if name is not None and not isinstance(name, str):
            raise InputError(f"{setting}: should be the name or the path of a manager, not {shown(name)}")
        return None if name is None else Written.within(folder, name)

    return {**data, **{name: written(name, data[name]) for name in MANAGER_SETTINGS if name in data}}
