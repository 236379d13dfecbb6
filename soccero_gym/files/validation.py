"""Validation by pydantic, with errors of one line."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Strict, ValidationError, model_validator

from soccero_gym.errors import InputError, shown, unknown
from soccero_gym.files.inputs import MAX_FILE_BYTES, plain_name, read_bytes


def _native(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


Switch = Annotated[bool, Strict(), BeforeValidator(_native)]
Whole = Annotated[int, Strict(), BeforeValidator(_native)]
Real = Annotated[float, Strict(), BeforeValidator(_native)]
AnyCase = BeforeValidator(lambda value: plain_name(value) if isinstance(value, str) else value)


class Checked(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, data: Any) -> Self:
        """Validate, and raise an `InputError` that names the first wrong key."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(describe(error)) from None


class Model(Checked):
    """Immutable settings that refuse unknown keys, suggesting the right one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, Mapping) else ():
            if key not in cls.model_fields and key not in cls.shorthands():
                raise ValueError(unknown("setting", key, [*cls.model_fields, *cls.shorthands()]))
        return data

    @classmethod
    def shorthands(cls) -> tuple[str, ...]:
        """Keys that are accepted besides the fields."""
        return ()


def describe(error: ValidationError) -> str:
    first = error.errors()[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
    if first["type"] == "value_error":
        cause = str(first["ctx"]["error"])
    elif first["type"] == "missing":
        cause = "missing"
    else:
        cause = first["msg"].removeprefix("Input ").replace("a valid boolean", "true or false")
        cause = f"{cause.replace('a valid integer', 'a whole number')}, not {shown(first['input'])}"
    return f"{place}: {cause}" if place else cause


@contextmanager
def reading(place: object) -> Iterator[None]:
    """Put the file, or the place in it, before any input error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_json(path: Path, limit: int = MAX_FILE_BYTES) -> Any:
    data = read_bytes(path, limit)
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: damaged, not JSON ({error})") from None


def check_format(data: Any, name: str, newest: int) -> int:
    """The version of stored data that says it is of this format."""
    if not isinstance(data, dict) or data.get("format") != name:
        raise InputError(f'not a {name}: it has no "format": "{name}"')
    version = data.get("version")
    if type(version) is not int or not 1 <= version <= newest:
        raise InputError(f"{name} version {shown(version)} is unknown; this Soccero Gym reads up to {newest}")
    return version
