"""The one way to name a manager, for every command and file.

A new form of text is a row of `_PREFIXED` or a branch of `_form_of`, and a loader `(target, rules) -> manager` in the
entry-point group `soccero.loaders`. Built-in names are the group `soccero.managers`. Through those two this package
finds managers that it cannot import. Objects are told apart in `adapters.py`.
"""

import functools
import logging
import os
import re
from dataclasses import dataclass, field, replace
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, Self, cast

from soccero_gym.errors import InputError, one_of, unknown
from soccero_gym.files import AnyPath, user_path
from soccero_gym.managers.adapters import TacticsManager, as_manager
from soccero_gym.managers.protocol import SHOWN, Manager, RandomManager, StateManager, chooses_tactics, name_of
from soccero_gym.managers.zipped import checksum, load_zip, zip_files
from soccero_gym.references import REFERENCE, find_module, imported
from soccero_gym.rules import Rules

_RANDOM = ("random", "random-v0")
_FROZEN = re.compile(r".*-v\d+")
_VARIANTS = ("greedy", "search")
_PREFIXED = ("program", "chat")  # `FORM=TARGET`. The manager is outside this process, and starts wherever it is loaded.
_STORED = ("built-in", "saved")  # loading these runs no code


@functools.cache
def _named() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="soccero.managers")}


def built_in_names() -> list[str]:
    """Every name of a built-in manager, those of other packages included."""
    return [*_RANDOM, *sorted(_named())]


@dataclass(frozen=True, eq=False)
class ManagerSpec:
    """A manager in any form: what it is called, what it depends on, and how to load it. Make one with `of`.

    Attributes:
        form: "built-in", "saved", "zip", "import", "program", "chat" or "object".
        target: The name, the path, the `module:object`, the command, the model or the object.
        rules: Those that it is to play under.
        name: As results record it: the frozen name, if it has one.
        variant: "greedy", "search" or None.
        files: Those that it is read from, as far as we know them.
        fingerprint: Equal for managers that play alike. None where we cannot know all that its play depends on.

    Example:
        >>> spec = ManagerSpec.of("champion+greedy", "basic")
        >>> spec.form, spec.name
        ('built-in', 'champion-v1+greedy')
    """

    form: str
    target: Any
    rules: Rules
    name: str
    variant: str | None = None
    files: tuple[Path, ...] = ()
    fingerprint: str | None = None
    _loaded: Any = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        source: Any,
        rules: Rules | AnyPath,
        *,
        folder: Path | None = None,
        code: bool = True,
        trust_zip: bool = False,
    ) -> "ManagerSpec":
        """Built-in and saved managers are loaded now, and the forms that run code only by `load`.

        Args:
            source: A name, a path, `module:object`, `program=COMMAND` or `chat=MODEL`, or any object that can play.
            rules: A name, a path or a `Rules`.
            folder: Where a relative path starts. By default, the current folder.
            code: False refuses text that would run code or ask a server. Whatever a file names needs that.
            trust_zip: Allow a `.zip` of Stable-Baselines3, which holds pickles.
        """
        rules = Rules.load(rules)
        if isinstance(source, ManagerSpec):
            return source if source.rules == rules else source._under(rules)
        if not isinstance(source, str | os.PathLike):
            name = getattr(source, "name", getattr(source, "__name__", type(source).__name__))
            return cls("object", source, rules, str(name), fingerprint=_fingerprint(source, None))
        text = os.fspath(source)
        form, target, variant = _form_of(text, folder, is_path=not isinstance(source, str))
        if form == "zip" and not (code and trust_zip):
            raise InputError(
                f"{text}: loading a .zip runs any code in it; if you trust it, use a command's --trust-zip"
            )
        if form not in _STORED and not code:
            forms = "only a built-in name or the path of a saved manager will do"
            raise InputError(f"unknown manager {text[:200]!r}: reading it would run code, so here {forms}")
        spec = cls(form, target, rules, text, variant)
        if form == "import":
            origin = None if target.startswith("__main__:") else find_module(target).origin
            return replace(spec, files=(Path(origin),) if origin else ())
        if form == "zip":
            files = zip_files(target)
            return replace(spec, files=files, fingerprint=checksum(files) + (f"+{variant}" if variant else ""))
        return spec.packed() if form in _STORED else spec

    @property
    def runs_code(self) -> bool:
        """Whether it is a user's code, a program or a server, which may do anything."""
        return self.form not in _STORED

    def load(self, observation: Any = "vector") -> Manager:
        """The manager. A function or a module that names no observation is shown `observation`."""
        if self._loaded is not None:
            return cast(Manager, self._loaded)
        manager = as_manager(self._found(), self.rules, observation)
        if self.variant is not None:
            if not callable(getattr(manager, self.variant, None)):
                plain = self.name.removesuffix(f"+{self.variant}")
                raise InputError(f"{plain} is not a trained manager that has a +{self.variant}")
            manager = getattr(manager, self.variant)()
        if not callable(kind := getattr(manager, "observation", "vector")):
            one_of("observation of a manager", kind, SHOWN)
        if isinstance(manager, StateManager) and manager.rules != self.rules:
            raise InputError(f"{manager.name} was loaded for the rules {manager.rules}, not {self.rules}")
        return cast(Manager, TacticsManager(manager) if chooses_tactics(kind) else manager)

    def packed(self) -> Self:
        """The same with its manager inside, so that it loads on a machine that has none of its files."""
        if self._loaded is not None or self.form in _PREFIXED:
            return self
        manager = self.load()
        if self.form not in _STORED:
            return replace(self, _loaded=manager)
        name = name_of(manager) if self.form == "built-in" and hasattr(manager, "name") else self.name
        frozen = name if self.form == "built-in" and _FROZEN.fullmatch(name.partition("+")[0]) else None
        files = tuple(getattr(manager, "files", ()))
        fingerprint = _fingerprint(manager, self.variant) or frozen
        return replace(self, name=name, files=files, fingerprint=fingerprint, _loaded=manager)

    def text(self, folder: Path | None = None) -> str:
        """What names it again from `folder`, for a file that is kept there. A bare name becomes its frozen one."""
        if self.form == "object":
            raise InputError(f"{self.name} is an object in memory, and has no name that a file could keep")
        if self.form not in ("saved", "zip"):
            return self.name
        path = Path(os.path.relpath(self.target, folder)).as_posix()
        return (f"./{path}" if path in built_in_names() else path) + (f"+{self.variant}" if self.variant else "")

    def _found(self) -> Any:
        match self.form:
            case "object":
                return self.target
            case "built-in":
                return RandomManager if self.target in _RANDOM else _named()[self.target].load()
            case "import":
                found = imported(self.target)
                is_text = isinstance(found, str | os.PathLike)
                return load_manager(found, self.rules) if is_text else found
        manager = (load_zip if self.form == "zip" else _loader(self.form))(self.target, self.rules)
        if self.form in ("saved", "zip"):
            manager.name = self.name.removesuffix(f"+{self.variant}")
        return manager

    def _under(self, rules: Rules) -> "ManagerSpec":
        spec = replace(self, rules=rules, _loaded=None)
        return spec.packed() if self.form in _STORED else spec


def _form_of(text: str, folder: Path | None, is_path: bool) -> tuple[str, Any, str | None]:
    """The form, the target and the variant. A file that exists wins over everything but a built-in name."""
    path = (folder or Path()) / user_path(text) if text else None
    exists = path is not None and os.path.exists(path)  # noqa: PTH110 (Path.exists raises on a long name)
    if not is_path and text in built_in_names():
        _refuse_two_meanings(text, path)
        return "built-in", text, None
    if path is not None and exists:
        return "zip" if path.suffix.lower() == ".zip" and path.is_file() else "saved", path.absolute(), None
    form, _, target = text.partition("=")
    if not is_path and form in _PREFIXED and form != text:
        return form, target, None
    plain, _, variant = text.rpartition("+")
    if plain and variant in _VARIANTS and plain.rpartition("+")[2] not in _VARIANTS:
        return *_form_of(plain, folder, is_path)[:2], variant
    if not is_path and REFERENCE.fullmatch(text):
        return "import", text, None
    if text.lower().endswith(".zip"):
        raise InputError(f"{text}: no such file")
    bare = [each for each in built_in_names() if not each.endswith("-v0")]
    raise InputError(f"{unknown('manager', text, bare)}, or the path of a saved manager or a run")


def _refuse_two_meanings(name: str, path: Path | None) -> None:
    """A frozen name means one thing everywhere. A bare one that is also a saved manager could mean either."""
    if path is None or not path.is_dir() or not any((*path.glob("manager.json"), *path.glob("*/manager.json"))):
        return
    both = f"{name} is both a built-in manager and a folder here; write ./{name} for the folder"
    if _FROZEN.fullmatch(name):
        logging.getLogger(__name__).warning("%s. Playing the built-in one.", both)
    else:
        frozen = [each for each in built_in_names() if each.startswith(f"{name}-v")]
        raise InputError(both + (f", or {frozen[-1]} for the built-in one" if frozen else ""))


def _fingerprint(manager: Any, variant: str | None) -> str | None:
    declared = getattr(manager, "fingerprint", None)
    return None if declared is None else str(declared) + (f"+{variant}" if variant else "")


def _loader(form: str) -> Any:
    for point in entry_points(group="soccero.loaders", name=form):
        return point.load()
    raise InputError(f"the entry point {form} of soccero.loaders is missing; install Soccero Gym again")


def load_manager(name: Any, rules: Rules | AnyPath) -> Manager:
    """A built-in or saved manager. No text runs code here, so it is safe for what a file names.

    Args:
        name: A built-in name, or the path of a saved manager, an ONNX file or a run, which means its best manager. A
            trained manager samples its actions, unless the name ends in `+greedy` or `+search`. What is not text is
            taken as `manager_from` takes it.
        rules: A name, a path or a `Rules`.

    Example:
        >>> hard = load_manager("hard", "basic")
    """
    return ManagerSpec.of(name, rules, code=False).load()


def manager_from(source: Any, rules: Rules | AnyPath, observation: Any = "vector") -> Manager:
    """A manager from any of its forms. Text can run code here, so what a file names goes to `load_manager`.

    Args:
        source: Whatever `ManagerSpec.of` takes.
        rules: A name, a path or a `Rules`.
        observation: What a function or a module is shown if it names nothing itself.
    """
    return ManagerSpec.of(source, rules).load(observation)
