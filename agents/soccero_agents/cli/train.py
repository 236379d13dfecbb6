"""Train a manager by league self-play."""

import argparse
import itertools
import math
import shlex
import sys
from pathlib import Path
from typing import Any

from soccero_agents.arena import match
from soccero_agents.cli.options import add_budget, add_workers, command_name, progress_bar
from soccero_agents.managers.saved import BEST, CARD
from soccero_agents.training import Config, Progress, train
from soccero_agents.training.config import DEVICES
from soccero_agents.training.folder import RUN, read_run
from soccero_agents.training.run import check_budget
from soccero_gym import InputError, Rules
from soccero_gym.files import shipped, user_path
from soccero_gym.managers import ManagerSpec

SECONDS_BETWEEN_LINES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", nargs="?", metavar="CONFIG", help=f"{', '.join(shipped('training'))} or a TOML file")
    parser.add_argument("--out", type=Path, metavar="DIR", help="a new folder (default: the next free runs/CONFIG-N)")
    parser.add_argument("--seed", type=int, metavar="S", help="default: 0")
    add_training_options(parser)


def add_training_options(parser: argparse.ArgumentParser, networks: bool = False) -> None:
    add_budget(parser)
    about = (
        "train this torch network, not the config's policy" + "; repeat it for several, with none for that" * networks
    )
    parser.add_argument("--network", action="append" if networks else "store", metavar="MODULE:CLASS", help=about)
    parser.add_argument("--device", choices=DEVICES, help="in place of the config's, which is cpu by default")
    add_workers(parser)
    parser.add_argument("--ray", metavar="ADDRESS", help="train on this Ray cluster")


def training_options(arguments: argparse.Namespace) -> dict[str, Any]:
    keys = ("steps", "minutes", "resume", "network", "device", "workers", "ray")
    return {key: getattr(arguments, key) for key in keys}


def command_line(command: str, positional: list[str], options: dict[str, Any]) -> str:
    """What a shell reads as that command. `--seeds` takes its list at once, and other options one item at a time."""
    words = [command_name(), command, *(f"./{each}" if each.startswith("-") else each for each in positional)]
    for name, value in options.items():
        option = f"--{name.replace('_', '-')}"
        if value is True:
            words.append(option)
        elif name == "seeds":
            words += [option, *map(str, value)]
        elif value is not None and value is not False:
            for each in map(str, value if isinstance(value, list) else [value]):
                words += [f"{option}={each}"] if each.startswith("-") else [option, each]
    return shlex.join(words)


def _going_on(arguments: argparse.Namespace, out: Path, done: float) -> str:
    """The command that spends the rest of the budget. That of `exploit` names its target again."""
    steps, seconds = check_budget(arguments.steps, arguments.minutes)
    options = {"resume": True, "out": out} | training_options(arguments) | {"resume": True}
    options["steps"] = None if steps == math.inf else max(1, round(steps * (1 - done)))
    options["minutes"] = None if seconds == math.inf else max(0.01, round(seconds * (1 - done) / 60, 2))
    if not hasattr(arguments, "manager"):
        is_begun = (out / BEST).exists()  # or else it may lack the copies of the managers that its config names
        return command_line("train", [] if is_begun or arguments.config is None else [arguments.config], options)
    others = {name: value for name, value in vars(arguments).items() if name != "manager"}
    return command_line("exploit", [arguments.manager], others | options)


def train_with_bar(config: Config | str | None, out: Path, arguments: argparse.Namespace, opponent: Any = None) -> None:
    """Where there is no terminal for the bar, a line now and then says the same.

    `opponent` is the config's, loaded already. It plays if loading that again would run code.
    """
    check_budget(arguments.steps, arguments.minutes)
    if isinstance(config, Config) and opponent is not None:
        opponent = opponent if ManagerSpec.of(config.opponent, config.rules).runs_code else None
    last = Progress(0.0, 0, 0.0, None)
    printed = -SECONDS_BETWEEN_LINES

    def show(status: Progress) -> None:
        nonlocal last, printed
        last, note = status, f"{status.steps / 1e6:.1f}M steps"
        if (check := status.strength) is not None:
            note += f", {check.margin_over_random:+.1f} goals on random, {check.points_against_medium:.0%} v medium"
        update(status.done, 1, note)
        if not sys.stderr.isatty() and status.seconds >= printed + SECONDS_BETWEEN_LINES:
            printed = int(status.seconds)
            print(f"Training {status.done:4.0%}  {note}", file=sys.stderr)

    options = training_options(arguments) | {"seed": arguments.seed}
    was_there = (user_path(out) / RUN).exists()
    try:
        with progress_bar("Training") as update:
            status = train(config, out, opponent=opponent, progress=show, **options)
    except KeyboardInterrupt:
        if not (user_path(out) / RUN).is_file() or (was_there and not arguments.resume):
            raise
        stopped = f"stopped at {last.steps:,} steps" if last.steps else "stopped"
        raise KeyboardInterrupt(f"{stopped}; go on with: {_going_on(arguments, out, last.done)}") from None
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
    if arguments.config is not None and arguments.network is None:
        Config.of(arguments.config)  # a mistake is told before torch has loaded
    out = user_path(arguments.out or _free_folder(arguments.config))
    train_with_bar(arguments.config, out, arguments)
    rules = read_run(out).config.rules
    print(match(out, "random-v0", rules, games=200, workers=arguments.workers, ray=arguments.ray))
    name = str(out) if len(out.parts) > 1 else f"./{out}"  # a bare word could be a built-in name
    print(f"\nTry next:\n  {command_line('match', [name, 'hard'], {'rules': _rules_argument(rules, out)})}")
