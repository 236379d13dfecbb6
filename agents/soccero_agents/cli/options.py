"""What several commands share: their options, and the progress bar."""

import argparse
import contextlib
import errno
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rich import progress
from rich.console import Console

MANAGER_HELP = (
    "a built-in name, a saved manager or run, a .onnx, module:object, program=COMMAND, or a .zip with --trust-zip"
)


def add_rules(parser: argparse.ArgumentParser, default: str | None = "basic") -> None:
    about = "basic, extended, five_a_side or a rules file" + (" (default: %(default)s)" if default else "")
    parser.add_argument("--rules", default=default, metavar="R", help=about)


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", type=int, metavar="N", help="local processes (default: one a core, when it pays)")


def add_trust_zip(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trust-zip", action="store_true", help="accept MaskablePPO .zip files; loading one runs code")


def add_budget(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=int, metavar="N", help="train for this many more decisions")
    parser.add_argument("--minutes", type=float, metavar="M", help="or for this long (default: 3, without --steps)")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint in DIR")


def command_name() -> str:
    """How this command can be run again from here: `soccero`, or its path if its environment is not active."""
    script = Path(sys.executable).with_name("soccero")
    return "soccero" if shutil.which("soccero") or not script.exists() else os.path.relpath(script)


def add_event_options(parser: argparse.ArgumentParser) -> None:
    add_rules(parser)
    about = "also give each result less what its dice were worth, which takes fewer games to be sure of"
    parser.add_argument("--luck", action="store_true", help=about)
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write JSON, CSV and an HTML report; repeat to resume")
    about = "vouch that the managers are those that played the games in DIR, which are then reused unchecked"
    parser.add_argument("--unchanged", action="store_true", help=about)
    parser.add_argument("--replays", action="store_true", help="record every game in DIR/replays")
    parser.add_argument("--seconds-per-turn", type=float, metavar="S", help="the sandglass (default: none)")
    about = "a user's manager that takes this long over one move forfeits (default: %(default)s)"
    parser.add_argument("--forfeit-after", type=float, default=30.0, metavar="S", help=about)
    add_trust_zip(parser)
    add_workers(parser)
    parser.add_argument("--ray", metavar="ADDRESS", help="play on this Ray cluster")


def add_length_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--games", type=int, metavar="N", help="an even number a pair (default: 200; 10000 with --until)"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S")
    parser.add_argument(
        "--until", action="store_true", help="stop once a sequential test tells a pair apart; N is the cap"
    )


def length(arguments: argparse.Namespace) -> dict[str, Any]:
    games = arguments.games if arguments.games is not None else 10_000 if arguments.until else 200
    return {"games": games, "seed": arguments.seed, "until": arguments.until}


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """Yields `update(done, total, note="")`. The bar is on standard error, and shows only on a terminal."""
    console = Console(stderr=True)
    note_column = progress.TextColumn("{task.fields[note]}", markup=False)
    columns = (progress.TextColumn(title, markup=False), progress.BarColumn(20), progress.TaskProgressColumn())
    hidden = not console.is_terminal
    with progress.Progress(
        *columns, progress.TimeRemainingColumn(), note_column, console=console, transient=True, disable=hidden,
        refresh_per_second=4, redirect_stdout=False,
    ) as bar:  # fmt: skip
        task = bar.add_task(title, total=None, note="")
        yield lambda done, total, note="": bar.update(task, completed=done, total=total, note=note)


def run_event(event: Callable[..., Any], arguments: argparse.Namespace, *managers: Any, **settings: Any) -> None:
    keys = ("luck", "out", "unchanged", "replays", "seconds_per_turn", "forfeit_after", "trust_zip", "workers", "ray")
    settings |= {key: getattr(arguments, key) for key in keys}
    try:
        with progress_bar("Playing") as update:
            results = event(*managers, arguments.rules, progress=update, **settings)
    except KeyboardInterrupt:
        advice = "repeat the command to go on" if arguments.out else "with --out DIR, finished games are kept"
        raise KeyboardInterrupt(f"interrupted; {advice}") from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        advice = "finished games are kept, so make room and repeat the command"
        raise OSError(error.errno, f"{error.strerror}; {advice}", error.filename or arguments.out) from None
    print(results.to_json() if arguments.json else results)
    if arguments.out and not arguments.json:
        print(f"Report: {arguments.out / 'report.html'}")
