"""Finds the subcommand, runs it, and turns bad input into one line."""

import argparse
import codecs
import contextlib
import importlib
import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn, TextIO, cast

from soccero_agents.terminal import TextOnly, as_text
from soccero_gym import InputError, __version__
from soccero_gym.errors import MissingExtraError, blame_for, printable, unknown

COMMANDS = {
    "train": "train a manager by self-play",
    "experiment": "train several configs and seeds, and plot their curves",
    "exploit": "train a best response to a frozen manager",
    "match": "play two managers against each other",
    "tournament": "play a round robin, and rate the managers",
    "evaluate": "run the standard benchmark against the frozen ladder",
    "compare": "put methods side by side, with intervals over their seeds",
    "scoreboard": "show the tracks and their entries, make an entry, or check one",
    "scale": "print the ratings that scores rest on, or measure them again",
    "soundness": "measure whether a rule set makes a sound benchmark",
    "play": "play or watch in the browser",
    "replay": "view or export a recorded match",
    "analyse": "explain a recorded match: every move's error, and the luck",
    "dataset": "record matches as a Minari data set",
    "academy": "measure managers on the short scenarios",
    "rules": "print a rule set and its board",
    "bench": "measure speed against other environments",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def _overview() -> str:
    commands = "\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items())
    return f"usage: soccero COMMAND [--help] ...\n\n{commands}"


def _run(words: Sequence[str]) -> None:
    if not words or words[0] in ("-h", "--help"):
        print(_overview())
    elif words[0] == "--version":
        print(__version__)
    elif words[0] not in COMMANDS:
        raise InputError(unknown("command", words[0], COMMANDS))
    else:
        # Only the command that runs is imported, since some of them are slow to.
        command = importlib.import_module(f"soccero_agents.cli.{words[0]}")
        parser = Parser(prog=f"soccero {words[0]}", description=command.__doc__, allow_abbrev=False)
        vars(parser)["color"] = False  # Python 3.14 colours the help, and `TextOnly` would spell that out
        command.add_arguments(parser)
        arguments, strays = parser.parse_known_args(words[1:])
        if strays:
            options = [name for name in parser._option_string_actions if name.startswith("--")]
            raise InputError(unknown("argument", strays[0], options))
        command.run(arguments)


def main(words: Sequence[str] | None = None) -> int:
    """The exit status: 0, 2 for bad input, 1 for a failure of the system, 130 after Ctrl-C."""
    _escape_what_the_console_lacks()
    try:
        with _printing_only_text():
            _run(sys.argv[1:] if words is None else words)
        sys.stdout.flush()
    except KeyboardInterrupt as interruption:
        return _fail(str(interruption) or "interrupted", 130)
    except (Exception, SystemExit) as error:
        if blame := blame_for(error):
            return _fail(blame, 2)
        if isinstance(error, InputError | MissingExtraError):
            return _fail(str(error), 2)
        if isinstance(error, OSError):
            return _fail_for_the_system(error)
        raise
    return 0


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(as_text(record.getMessage()), file=sys.stderr)  # which a progress bar replaces while it shows


@contextlib.contextmanager
def _printing_only_text() -> Iterator[None]:
    """Whatever a command prints, warns of or logs, no name or path in it reaches the terminal as an escape code."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(cast(TextIO, TextOnly(sys.stdout))))
        stack.enter_context(contextlib.redirect_stderr(cast(TextIO, TextOnly(sys.stderr))))
        handler = _Notices()
        for logger in map(logging.getLogger, ("soccero_gym", "soccero_agents")):
            stack.callback(logger.setLevel, logger.level)
            stack.callback(logger.removeHandler, handler)
            logger.setLevel(logging.INFO)
            logger.addHandler(handler)
        yield


def _escape_what_the_console_lacks() -> None:
    """A name such as Zoë must not stop a command on a console that is not UTF-8."""
    codecs.register_error("soccero", _escaped)
    if isinstance(sys.stdout, io.TextIOWrapper):  # standard error escapes already
        sys.stdout.reconfigure(errors="soccero")


def _escaped(error: Any) -> tuple[str | bytes, int]:
    """The bytes of a file's name go out as they came in, so that a printed command can be pasted."""
    try:
        return codecs.lookup_error("surrogateescape")(error)
    except UnicodeError:
        return codecs.backslashreplace_errors(error)


def _fail_for_the_system(error: OSError) -> int:
    try:
        sys.stdout.flush()
    except OSError:  # a closed pipe or a full disk, which Python would complain of again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return 1
    return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)


def _fail(message: str, status: int) -> int:
    print(f"soccero: {printable(message)}", file=sys.stderr)
    return status
