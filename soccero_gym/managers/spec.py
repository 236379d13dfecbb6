"""The one way to name a manager, for every command and file.

A new form of text is one row of `FORMS`. Built-in names are the entry-point group `soccero.managers`, and objects are
told apart in `adapters.py`.
"""

import functools
import logging
import os
import pkgutil
import re
from dataclasses import dataclass, field, replace
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NamedTuple, Self, cast

from soccero_gym.errors import InputError, one_of, unknown
from soccero_gym.files import AnyPath, user_path
from soccero_gym.managers.adapters import TacticsManager, as_manager
from soccero_gym.managers.protocol import SHOWN, Manager, RandomManager, StateManager, chooses_tactics, name_of
from soccero_gym.managers.zipped import checksum, zip_files
from soccero_gym.references import REFERENCE, find_module, imported
from soccero_gym.rules import Rules

_RANDOM = ("random", "random-v0")
_FROZEN = re.compile(r".*-v\d+")
VARIANTS = ("greedy", "search")


class Form(NamedTuple):
    """One way to name a manager."""

    loader: str = ""  # "module:function" of `(target, rules)`; as text, since it may be in a package above this one
    runs_code: bool = True  # no file may name it, and the arena guards it. If it is a file, it takes `trust_zip`.
    is_prefixed: bool = False  # it is written `FORM=TARGET`
    is_file: bool = False  # its target is a path. Its files make its fingerprint, and it travels loaded.
    is_external: bool = False  # it plays outside this process, and starts anew wherever it is loaded


FORMS = {
    "object": Form(),
    "built-in": Form(runs_code=False),
    "import": Form(),
    "saved": Form("soccero_agents.managers.saved:load_saved_manager", runs_code=False, is_file=True),
    "zip": Form("soccero_gym.managers.zipped:load_zip", is_file=True),
    "program": Form("soccero_agents.arena.programs:ProgramManager", is_prefixed=True, is_external=True),
    "chat": Form("soccero_agents.chat:load_chat", is_prefixed=True, is_external=True),
}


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
        form: A key of `FORMS`, such as "built-in", "saved", "import" or "program".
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
        spec = cls(form, target, rules, text, variant)
        if not spec.runs_code:
            return spec.packed()
        if spec.is_file and not (code and trust_zip):
            raise InputError(f"{text}: loading it runs any code in it; if you trust it, use a command's --trust-zip")
        if not code:
            forms = "only a built-in name or the path of a saved manager will do"
            raise InputError(f"unknown manager {text[:200]!r}: reading it would run code, so here {forms}")
        if spec.is_file:
            files = zip_files(target)
            return replace(spec, files=files, fingerprint=checksum(files) + (f"+{variant}" if variant else ""))
        origin = find_module(target).origin if form == "import" and not target.startswith("__main__:") else None
        return replace(spec, files=(Path(origin),) if origin else ())

    @property
    def runs_code(self) -> bool:
        """Whether it is a user's code, a program or a server, which may do anything."""
        return FORMS[self.form].runs_code

    @property
    def is_file(self) -> bool:
        """Whether its target is a path."""
        return FORMS[self.form].is_file

    @property
    def is_external(self) -> bool:
        """Whether it plays outside this process, as a program or a server does."""
        return FORMS[self.form].is_external

    def plain(self) -> "ManagerSpec":
        """The same without its `+greedy` or `+search`."""
        if self.variant is None:
            return self
        name, fingerprint = (each and each.removesuffix(f"+{self.variant}") for each in (self.name, self.fingerprint))
        return replace(self, name=str(name), variant=None, fingerprint=fingerprint)._under(self.rules)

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
        if self._loaded is not None or self.is_external:
            return self
        manager = self.load()
        if self.runs_code:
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
        if not self.is_file:
            return self.name
        path = f"{self.form}=" * FORMS[self.form].is_prefixed + Path(os.path.relpath(self.target, folder)).as_posix()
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
        manager = pkgutil.resolve_name(FORMS[self.form].loader)(self.target, self.rules)
        if self.is_file and hasattr(manager, "name"):
            manager.name = self.name.removesuffix(f"+{self.variant}")
        return manager

    def _under(self, rules: Rules) -> "ManagerSpec":
        spec = replace(self, rules=rules, _loaded=None)
        return spec if self.runs_code else spec.packed()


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
    if not is_path and form != text and form in FORMS and FORMS[form].is_prefixed:
        _, file, suffix = _form_of(target, folder, is_path=True) if FORMS[form].is_file else (form, target, None)
        return form, file, suffix
    plain, _, variant = text.rpartition("+")
    if plain and variant in VARIANTS and plain.rpartition("+")[2] not in VARIANTS:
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
