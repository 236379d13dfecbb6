"""Explain a recorded match: each move's error, and the luck. Given a folder of replays, sum up each manager."""

import argparse
from pathlib import Path

from soccero_agents.analysis import Analysis, Summary, analyse, analyse_folder
from soccero_agents.cli.options import add_trust_zip, progress_bar
from soccero_agents.web.report import report_page, summary_page
from soccero_gym.files import check_output, user_path, write_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="REPLAY", help="a replay, or a folder of them")
    parser.add_argument("--json", action="store_true", help="print every figure as JSON")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write a page on it, which works offline")
    about = "the analyst, which may be any manager (default: champion-v0, or hard on a board that has none)"
    parser.add_argument("--by", metavar="MANAGER", help=about)
    add_trust_zip(parser)


def run(arguments: argparse.Namespace) -> None:
    source = user_path(arguments.source)
    if arguments.html:
        check_output(arguments.html, "page")
    with progress_bar("Analysing") as update:
        study = analyse_folder if source.is_dir() else analyse
        found: Analysis | Summary = study(source, arguments.by, update, trust_zip=arguments.trust_zip)
    print(found.to_json() if arguments.json else found)
    if arguments.html:
        page = report_page(found) if isinstance(found, Analysis) else summary_page(found)
        write_output(arguments.html, page.encode())
        if not arguments.json:
            print(f"\nReport: {arguments.html}")
