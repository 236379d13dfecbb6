"""The files in configs/, which the wheel carries inside the package."""

from pathlib import Path

from soccero_gym.errors import InputError, unknown
from soccero_gym.files.text import AnyPath, beside, plain_name, user_path

_PACKAGE = Path(__file__).parent.parent
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def shipped(folder: str) -> dict[str, Path]:
    """The files in one folder of configs/, by name."""
    paths = sorted((CONFIGS / folder).glob("[a-zA-Z0-9]*"))  # not the hidden files that copying and editors leave
    return {path.stem: path for path in paths if path.suffix in (".toml", ".csv")}


def locate(kind: str, folder: str, given: AnyPath, within: Path | None = None) -> Path:
    """A shipped file by name, or else a path, which is relative to the file `within` if it was written in one."""
    names = shipped(folder)
    if isinstance(given, str) and plain_name(given) in names:
        return names[plain_name(given)]
    path = user_path(given) if within is None else beside(within, str(given))
    looks_like_a_name = isinstance(given, str) and not set(given) & set("./\\")
    if looks_like_a_name and (len(str(given)) > 100 or not path.is_file()):
        raise InputError(f"{unknown(kind, given, names)}, or the path of a file")
    return path
