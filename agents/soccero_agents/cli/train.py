"""Train a manager by league self-play."""

import argparse
import itertools
import shlex
import sys
from pathlib import Path
from typing import Any

from soccero_agents.arena import match
from soccero_agents.cli.options import add_budget, add_workers, command_name, progress_bar
from soccero_agents.managers.saved import BEST, CARD
from soccero_agents.training.config import Config
from soccero_agents.training.folder import check_budget, read_run
from soccero_gym import InputError, Rules
from soccero_gym.files.shipped import shipped

SECONDS_BETWEEN_LINES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", nargs="?", metavar="CONFIG", help=f"{', '.join(shipped('training'))} or a TOML file")
    parser.add_argument("--out", type=Path, metavar="DIR", help="a new folder (default: the next free runs/CONFIG-N)")
    parser.add_argument("--seed", type=int, metavar="S", help="default: 0")
    add_training_options(parser)


def add_training_options(parser: argparse.ArgumentParser) -> None:
    add_budget(parser)
    parser.add_argument("--network", metavar="MODULE:CLASS", help="train this torch network, not the config's policy")
    add_workers(parser)
    parser.add_argument("--ray", metavar="ADDRESS", help="train on this Ray cluster")


def training_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {key: getattr(arguments, key) for key in ("steps", "minutes", "resume", "network", "workers", "ray")}


def train_with_bar(config: Config | None, out: Path, arguments: argparse.Namespace, opponent: Any = None) -> None:
    """Where there is no terminal for the bar, a line now and then says the same."""
    check_budget(arguments.steps, arguments.minutes)
    from soccero_agents.training.run import train  # slow, so only once the input has been checked

    printed = [-SECONDS_BETWEEN_LINES]

    def show(status: Any) -> None:
        note = f"{status.steps / 1e6:.1f}M steps"
        check = status.strength
        if check is not None:
            note += f", {check.margin_over_random:+.1f} goals on random, {check.points_against_medium:.0%} v medium"
        update(status.done, 1, note)
        if not sys.stderr.isatty() and status.seconds >= printed[0] + SECONDS_BETWEEN_LINES:
            printed[0] = int(status.seconds)
            print(f"Training {status.done:4.0%}  {note}", file=sys.stderr)

    options = training_options(arguments) | {"seed": arguments.seed}
    with progress_bar("Training") as update:
        status = train(config, out, opponent=opponent, progress=show, **options)
    print(f"Trained for {status.steps:,} steps in all. The best manager is in {out / BEST}.\n")


def _rules_argument(rules: Rules, out: Path) -> str:
    """A shipped name, or else the manager's own card, which holds its rules."""
    return next((name for name in shipped("rules") if Rules.load(name) == rules), str(out / BEST / CARD))


def _free_folder(config: str) -> Path:
    return next(
        path for number in itertools.count(1) if not (path := Path("runs", f"{Path(config).stem}-{number}")).exists()
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.resume and arguments.out is None:
        raise InputError("--resume needs --out DIR, the run to go on with")
    if arguments.config is None and not arguments.resume:
        raise InputError(f"name a config: {', '.join(shipped('training'))} or a TOML file")
    config = None if arguments.config is None else Config.load(arguments.config)
    out = arguments.out or _free_folder(arguments.config)
    train_with_bar(config, out, arguments)
    rules = read_run(out).config.rules
    print(match(out, "random", rules, games=200, workers=arguments.workers, ray=arguments.ray))
    name = str(out) if len(out.parts) > 1 else f"./{out}"  # a bare word could be a built-in name
    print(
        f"\nTry next:\n  {shlex.join([command_name(), 'match', name, 'hard', '--rules', _rules_argument(rules, out)])}"
    )
