"""A training config: everything that the course of a run depends on, apart from its seed."""

import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from soccero_agents.managers.common.design import Steps
from soccero_agents.managers.designs import DEFAULT_DESIGN, DESIGNS, OWN_DESIGN, DesignName
from soccero_gym import InputError, Rules
from soccero_gym.errors import one_of, shown
from soccero_gym.files.models import AnyCase, Model, Real, Whole, reading
from soccero_gym.files.shipped import locate
from soccero_gym.files.text import AnyPath, beside, plain_name
from soccero_gym.files.toml import read_toml
from soccero_gym.managers import built_in_names

MAX_ROLLOUT = 1 << 20  # decisions; each keeps some 4 KB of features
SHARD = 256  # matches, unless the config says how many shards there are

Share = Annotated[Real, Field(ge=0, le=1)]
Weight = Annotated[Real, Field(ge=0, le=100)]

# Each design's own settings, with their defaults.
OWN_SETTINGS = {name: field.default for each in DESIGNS.values() for name, field in each.settings.model_fields.items()}


def even_parts(total: int, count: int) -> list[range]:
    return [range(total * part // count, total * (part + 1) // count) for part in range(count)]


class Config(Model):
    """docs/training.md explains each setting."""

    rules: Rules
    start_from: str | None = None
    opponent: str | None = None

    policy: Annotated[DesignName, AnyCase] = DEFAULT_DESIGN
    own: Any  # the design's `Settings`, which are written beside the others

    matches: Annotated[Whole, Field(ge=2, le=65536)] = 1024
    shards: Annotated[Whole, Field(ge=1, le=1024)] | None = None
    rollout: Annotated[Whole, Field(ge=1, le=4096)] = 16
    epochs: Annotated[Whole, Field(ge=1, le=100)] = 1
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

    device: Annotated[Literal["auto", "cpu", "cuda"], AnyCase] = "auto"
    threads: Annotated[Whole, Field(ge=1, le=256)] = 1

    @classmethod
    def shorthands(cls) -> tuple[str, ...]:
        return tuple(OWN_SETTINGS)

    @model_validator(mode="before")
    @classmethod
    def _load_rules_and_gather_own_settings(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if "own" in data:
            raise ValueError("unknown setting 'own'")
        if "rules" in data:
            with reading("rules"):
                data = {**data, "rules": Rules.load(data["rules"])}
        policy = plain_name(str(data.get("policy", DEFAULT_DESIGN)))
        kind = DESIGNS[one_of("policy", policy, DESIGNS)].settings
        idle = {name: default for name, default in OWN_SETTINGS.items() if name not in kind.model_fields}
        idle |= {name: cls.model_fields[name].default for name in kind.unused}
        for name in data:
            if name in idle and data[name] != idle[name]:
                warnings.warn(f'{name} has no effect on the policy "{policy}"; leave it out', stacklevel=2)
        own = kind.checked({name: value for name, value in data.items() if name in kind.model_fields})
        return {**kind.shared_defaults, **{name: data[name] for name in data if name not in OWN_SETTINGS}, "own": own}

    @model_validator(mode="wrap")
    @classmethod
    def _note_what_was_left_out(cls, data: Any, validate: Callable[[Any], Self]) -> Self:
        """A design's default is not a setting that was given."""
        config = validate(data)
        if isinstance(data, dict):
            config.model_fields_set.intersection_update(data)
        return config

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.matches * self.rollout > MAX_ROLLOUT:
            raise ValueError(f"matches times rollout is {self.matches * self.rollout:,}; the limit is {MAX_ROLLOUT:,}")
        if self.shards is not None and 2 * self.shards > self.matches:
            raise ValueError(f"{self.shards} shards need at least {2 * self.shards} matches, not {self.matches}")
        if self.shaping and not self.own.takes_shaping:
            raise ValueError(f'the policy "{self.policy}" takes no shaping; leave it out, or choose another')
        return self

    def shard_rows(self) -> list[range]:
        """The matches of each shard. The number of workers has no part in it."""
        count = self.shards or min(max(2, self.matches // SHARD), self.matches // 2)
        return even_parts(self.matches, count)

    @classmethod
    def load(cls, source: AnyPath) -> Self:
        """A shipped preset by name, or a TOML file. Paths inside a file are relative to it."""
        path = locate("config", "training", source)
        table = read_toml(path)
        with reading(path):
            if "rules" in table:
                with reading("rules"):
                    given = table["rules"]
                    table["rules"] = (
                        Rules.from_table(given, path) if isinstance(given, dict) else Rules.load(given, path)
                    )
            for key in ("start_from", "opponent", "guide"):
                if isinstance(table.get(key), str):
                    table[key] = _manager_named_in(path, table[key])
            return cls.checked(table)

    def replace(self, **settings: Any) -> Self:
        """What was left out stays so, and another design can give it another default."""
        given = {name: getattr(self, name) for name in self.model_fields_set - {"own"}}
        return self.checked({**given, **self.own.model_dump(exclude_unset=True), **settings})

    def for_network(self, defaults: Any) -> Self:
        """For a network of one's own, with its `defaults` in place of the settings that were left out."""
        if not isinstance(defaults, Mapping):
            raise InputError(f"its defaults must be a dict of training settings, not {shown(defaults)}")
        for name in defaults:
            one_of("setting in its defaults", name, NETWORKS_SETTINGS)
        return self.replace(policy=OWN_DESIGN, **{n: defaults[n] for n in defaults if n not in self.model_fields_set})

    def to_data(self) -> dict[str, Any]:
        return {**self.model_dump(mode="json", exclude={"own"}), **self.own.model_dump(mode="json")}

    @classmethod
    def from_data(cls, data: Any) -> Self:
        if not isinstance(data, dict):
            raise InputError(f"config: should be a mapping of settings, not {shown(data)}")
        return cls.checked({**data, "rules": Rules.from_data(data.get("rules"))})


NETWORKS_SETTINGS = [name for name in Config.model_fields if name not in ("rules", "policy", "own")]


def _manager_named_in(file: Path, written: str) -> str:
    names = {plain_name(name): name for name in built_in_names()}
    return names.get(plain_name(written)) or str(beside(file, written).resolve())
