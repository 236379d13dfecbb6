"""Explain a recorded match: each move's error, and the luck. Given a folder of replays, sum up each manager."""

import argparse
from pathlib import Path

from soccero_agents.analysis import Analysis, Summary, analyse, analyse_folder
from soccero_agents.cli.options import progress_bar
from soccero_agents.web.report import report_page
from soccero_gym import InputError
from soccero_gym.files.text import user_path
from soccero_gym.replay.replay import write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="REPLAY", help="a replay, or a folder of them")
    parser.add_argument("--json", action="store_true", help="print every figure as JSON")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write one replay's report, which works offline")
    about = "the analyst, which may be any manager (default: champion-v0, or hard on a board that has none)"
    parser.add_argument("--by", metavar="MANAGER", help=about)


def run(arguments: argparse.Namespace) -> None:
    source = user_path(arguments.source)
    if arguments.html:
        _check_report(source, user_path(arguments.html))
    with progress_bar("Analysing") as update:
        found: Analysis | Summary = (analyse_folder if source.is_dir() else analyse)(source, arguments.by, update)
    print(found.to_json() if arguments.json else found)
    if isinstance(found, Analysis) and arguments.html:
        write_file(arguments.html, report_page(found).encode())
        if not arguments.json:
            print(f"\nReport: {arguments.html}")


def _check_report(source: Path, report: Path) -> None:
    if source.is_dir():
        raise InputError("--html is for one replay; the summary of a folder names the files that are worth a look")
    if report.is_dir():
        raise InputError(f"{report} is a folder; give the name of a file")
    if report.exists() and source.exists() and report.samefile(source):
        raise InputError("the replay and the HTML must be different files")
