"""What several commands share: their options, and the progress bar."""

import argparse
import contextlib
import errno
import itertools
import logging
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO, cast

from soccero_agents.terminal import TextOnly, as_text
from soccero_gym.managers import UnavailableError

MANAGER_HELP = (
    "a built-in name, a saved manager or run, a .onnx, module:object, program=COMMAND, chat=MODEL, "
    "or a .zip with --trust-zip"
)


def add_rules(parser: argparse.ArgumentParser, default: str | None = "basic") -> None:
    about = "basic, extended, five_a_side or a rules file" + (" (default: %(default)s)" if default else "")
    parser.add_argument("--rules", default=default, metavar="R", help=about)


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", type=int, metavar="N", help="local processes (default: one a core, when it pays)")


def add_trust_zip(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trust-zip", action="store_true", help="accept a model's .zip file; loading one runs code")


def add_budget(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=int, metavar="N", help="train for this many more decisions")
    parser.add_argument("--minutes", type=float, metavar="M", help="or for this long (default: 3, without --steps)")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint in DIR")


def command_name() -> str:
    """How this command can be run again from here: `soccero`, or its path if its environment is not active."""
    script = Path(sys.executable).with_name("soccero")
    return "soccero" if shutil.which("soccero") or not script.exists() else os.path.relpath(script)


def add_event_options(parser: argparse.ArgumentParser, rules: str | None = "basic") -> None:
    add_rules(parser, rules)
    about = "also give each result less what its dice were worth, which takes fewer games to be sure of"
    parser.add_argument("--luck", action="store_true", help=about)
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write JSON, CSV and an HTML report; repeat to resume")
    about = "vouch that your code or program is as it was when it played the games in DIR, so that they are reused"
    parser.add_argument("--unchanged", action="store_true", help=about)
    parser.add_argument("--replays", action="store_true", help="record every game in DIR/replays")
    parser.add_argument("--seconds-per-turn", type=float, metavar="S", help="the sandglass; not for built-in ones")
    about = "a user's manager that takes this long over one move loses that game (default: %(default)s)"
    parser.add_argument("--forfeit-after", type=float, default=30.0, metavar="S", help=about)
    add_trust_zip(parser)
    add_workers(parser)
    parser.add_argument("--ray", metavar="ADDRESS", help="play on this Ray cluster")


def add_seed(parser: argparse.ArgumentParser, default: int) -> None:
    def seed(text: str) -> int | str:
        return text if text == "secret" else int(text)

    about = "for the dice; `secret` draws one that no manager can know, and records it (default: %(default)s)"
    parser.add_argument("--seed", type=seed, default=default, metavar="S", help=about)


def add_length_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--games", type=int, metavar="N", help="an even number a pair (default: 200; 10000 with --until)"
    )
    add_seed(parser, 0)
    parser.add_argument(
        "--until", action="store_true", help="stop once a sequential test tells a pair apart; N is the cap"
    )


def length(arguments: argparse.Namespace) -> dict[str, Any]:
    games = arguments.games if arguments.games is not None else 10_000 if arguments.until else 200
    return {"games": games, "seed": arguments.seed, "until": arguments.until}


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """Yields `update(done, total, note="")`. The bar is on standard error, and shows only on a terminal."""
    terminal = getattr(sys.stderr, "stream", sys.stderr)  # past the `TextOnly` of a command
    if not terminal.isatty():
        yield lambda done, total, note="": None
        return
    from rich import progress
    from rich.console import Console

    console, title = Console(file=terminal), as_text(title)
    note_column = progress.TextColumn("{task.fields[note]}", markup=False)
    columns = (progress.TextColumn(title, markup=False), progress.BarColumn(20), progress.TaskProgressColumn())
    with progress.Progress(
        *columns, progress.TimeRemainingColumn(), note_column, console=console, transient=True,
        refresh_per_second=4, redirect_stdout=False,
    ) as bar, contextlib.redirect_stderr(cast(TextIO, TextOnly(sys.stderr))):  # fmt: skip
        task = bar.add_task(title, total=None, note="")
        yield lambda done, total, note="": bar.update(task, completed=done, total=total, note=as_text(note))


def run_event(event: Callable[..., Any], arguments: argparse.Namespace, *managers: Any, **settings: Any) -> None:
    """Call `match`, `tournament` or `evaluate` with the options of `add_event_options`, and print its results."""
    keys = ("luck", "out", "unchanged", "replays", "seconds_per_turn", "forfeit_after", "trust_zip", "workers", "ray")
    settings |= {key: getattr(arguments, key) for key in keys}
    if arguments.out is None and _names_a_chat(managers):  # games that are paid for are always kept
        settings["out"] = next(path for n in itertools.count(1) if not (path := Path("runs", f"chat-{n}")).exists())
        logging.getLogger(__name__).info("Keeping the games in %s.", settings["out"])
    out = settings["out"]

    def repeat(error: BaseException) -> str:
        from soccero_agents.arena.tournaments import NEEDS_UNCHANGED

        more = ["--out", str(out)] * (arguments.out is None) + ["--unchanged"] * vars(error).get(NEEDS_UNCHANGED, 0)
        return "repeat the command" + (f" with {shlex.join(more)}" if more else "")

    try:
        with progress_bar("Playing") as update, contextlib.redirect_stdout(sys.stderr):  # Ray prints its news there
            results = event(*managers, arguments.rules, progress=update, **settings)
    except KeyboardInterrupt as error:
        advice = f"to go on, {repeat(error)}" if out else "with --out DIR, finished games are kept"
        raise KeyboardInterrupt(f"interrupted; {advice}") from None
    except UnavailableError as error:
        raise UnavailableError(f"{error}; to go on, {repeat(error)}" if out else str(error)) from None
    except OSError as error:
        if not out or error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        advice = f"finished games are kept, so make room and {repeat(error)}"
        raise OSError(error.errno, f"{error.strerror}; {advice}", error.filename or out) from None
    print(results.to_json() if arguments.json else results)
    if out and not arguments.json:
        print(f"Report: {out / results.REPORT}")


def _names_a_chat(managers: Any) -> bool:
    if isinstance(managers, str):
        return managers.startswith("chat=")
    return isinstance(managers, list | tuple) and any(map(_names_a_chat, managers))
