"""A method is its training seeds. Finding them in the folders that `experiment` writes, and making sure they differ."""

import itertools
import os
from pathlib import Path
from typing import Any

from soccero_agents.arena.results import Results
from soccero_agents.arena.scale import nearest_rule_set
from soccero_agents.arena.schedule import MAX_ENTRANTS
from soccero_agents.folders import is_litter
from soccero_gym import InputError, Rules
from soccero_gym.files import user_path
from soccero_gym.managers import ManagerSpec, built_in_names
from soccero_gym.managers.spec import VARIANTS

__all__ = ["distinct_seeds", "methods_in", "own_rules", "refuse_twins", "seeds_of"]

_OUTPUTS = ("journal.jsonl", "results.json", "comparison.json", "method-1", "variant-01")  # mark a folder of results


def _split(source: Any) -> tuple[Path | None, str]:
    """The file or folder that it names, if any, and the "+greedy" or "+search" after that."""
    if isinstance(source, str | os.PathLike) and source not in ("", *built_in_names()):
        text = os.fspath(source)
        for suffix in ("", *(f"+{variant}" for variant in VARIANTS)):
            if text.endswith(suffix) and os.path.exists(path := user_path(text.removesuffix(suffix))):  # noqa: PTH110
                return path, suffix
    return None, ""


def _is_manager(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix.lower() in (".onnx", ".zip")
    return any((path / name).is_file() for name in ("manager.json", "best/manager.json", "run.json"))


def _parts(folder: Path) -> list[Path]:
    """What it holds that could be a seed or a method, with seed-9 before seed-10."""
    found = [each for each in folder.iterdir() if not is_litter(each) and each.name != "__pycache__"]
    found = [each for each in found if each.is_dir() or _is_manager(each)]
    found = [each for each in found if _is_manager(each) or not any((each / name).exists() for name in _OUTPUTS)]
    return sorted(found, key=lambda each: (len(each.name), each.name))


def methods_in(source: Any) -> dict[str, list[str]]:
    """By its path, the seeds of a folder of managers, or of each such folder in it. Empty for anything else."""
    folder, variant = _split(source)
    if folder is None or not folder.is_dir() or _is_manager(folder):
        return {}
    parts = _parts(folder)
    methods = {folder: parts} if any(map(_is_manager, parts)) else {each: _parts(each) for each in parts}
    if not any(_is_manager(seed) for seeds in methods.values() for seed in seeds):
        return {}
    for method, seeds in methods.items():
        if lacking := [seed for seed in seeds or [method] if not _is_manager(seed)]:
            raise InputError(f"{lacking[0]} holds no manager, and leaving a seed out would flatter its method")
    return {f"{method}{variant}": [f"{_as_path(seed)}{variant}" for seed in seeds] for method, seeds in methods.items()}


def _as_path(path: Path) -> str:
    return str(path) if len(path.parts) > 1 else f"./{path}"


def seeds_of(managers: Any) -> list[Any]:
    """One manager, a list of them, or a folder of them, as a list."""
    seeds: list[Any] = []
    for each in managers if isinstance(managers, list | tuple) else [managers]:
        methods = methods_in(each)
        if len(methods) > 1:
            raise InputError(f"{each} holds {len(methods)} methods; evaluate {min(methods)}, or use soccero compare")
        seeds += next(iter(methods.values()), [each])
    return seeds


def own_rules(managers: list[Any]) -> Rules:
    """The shipped rule set nearest to the rules that these were saved for, and otherwise the basic rules."""
    from soccero_agents.managers.saved import saved_rules

    found: dict[str, Any] = {}
    for manager in managers:
        if (path := _split(manager)[0]) and (rules := saved_rules(path)):
            found.setdefault(nearest_rule_set(rules), manager)
    if len(found) > 1:
        saved = " and ".join(f"{manager} for {rules}" for rules, manager in itertools.islice(found.items(), 2))
        raise InputError(f"they were saved for different rules, {saved}; choose with --rules")
    return Rules.load(next(iter(found), "basic"))


def distinct_seeds(managers: Any, rules: Rules, trust_zip: bool) -> list[Any]:
    """As `seeds_of`. An interval over seeds is false if any of them is there twice."""
    seeds = seeds_of(managers)
    if not 1 <= len(seeds) <= MAX_ENTRANTS:
        raise InputError(f"it takes a manager, or a list of at least one and up to {MAX_ENTRANTS}, not {len(seeds)}")
    seen: dict[Any, str] = {}
    for seed in seeds if len(seeds) > 1 else ():
        spec = ManagerSpec.of(seed, rules, trust_zip=trust_zip)
        source = id(spec.target) if spec.form == "object" else (spec.form, spec.target)
        identity = spec.fingerprint.removesuffix(f"+{spec.variant}") if spec.fingerprint else source
        if identity in seen:
            raise InputError(f"{seen[identity]} and {spec.name} are the same manager; give each training seed once")
        seen[identity] = spec.name
    return seeds


def refuse_twins(results: Results, fingerprints: list[str | None]) -> None:
    """Managers without a fingerprint show that they are one by making the same moves in every game."""
    seeds = zip(results.subjects, fingerprints, strict=False)
    for (one, known), (other, also_known) in itertools.combinations(seeds, 2):
        if not (known and also_known) and (one.heat, one.counts) == (other.heat, other.counts):
            raise InputError(f"{one.name} and {other.name} played the same in every game; give each training seed once")
