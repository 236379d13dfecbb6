"""TOML files, with keys and true or false in any letter case."""

import re
import tomllib
from pathlib import Path
from typing import Any

from soccero_gym.errors import InputError
from soccero_gym.files.text import plain_name, read_text

_SWITCH = re.compile(r"^([^#=\n]+=[ \t]*)(true|false)(?=[ \t]*(?:#|$))", re.IGNORECASE | re.MULTILINE)


def read_toml(path: Path) -> dict[str, Any]:
    text = _SWITCH.sub(lambda found: found[1] + found[2].lower(), read_text(path))
    try:
        return plain_keys(tomllib.loads(text))
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def plain_keys(table: dict[Any, Any]) -> dict[str, Any]:
    """The same tables with plain keys. Two keys that become one are ambiguous."""
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if (name := plain_name(str(key))) in plain:
            raise InputError(f"{name} is given twice, in different spellings")
        plain[name] = plain_keys(value) if isinstance(value, dict) else value
    return plain
