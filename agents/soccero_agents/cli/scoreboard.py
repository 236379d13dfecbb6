"""The tracks and their entries: show them, enter a method, or check an entry on secret dice."""

import argparse

from soccero_agents.benchmark.tracks import TRACKS, check_entry, make_entry, scoreboard
from soccero_agents.cli.options import add_workers, progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    show = actions.add_parser("show", help="print the tracks and the entries as Markdown")
    show.add_argument("folder", nargs="?", default="scoreboard", metavar="FOLDER", help="(default: %(default)s)")

    enter = actions.add_parser("enter", help="evaluate a method's seeds, and write its entry")
    enter.add_argument("seeds", nargs="+", metavar="SEEDS", help="a folder of saved managers, or each of them")
    enter.add_argument("--track", required=True, choices=TRACKS)
    enter.add_argument("--name", required=True, help="the method's")
    enter.add_argument("--command", required=True, help="what trains the seeds again")
    enter.add_argument("--core-minutes", required=True, type=float, metavar="M", help="the most that a seed took")
    enter.add_argument("--steps", type=int, metavar="N", help="likewise (default: what the managers record)")
    enter.add_argument("--rules", choices=("basic", "extended"), help="(default: those that they were saved for)")
    enter.add_argument("--games", type=int, metavar="N", help="as for evaluate")
    enter.add_argument("--out", required=True, metavar="FILE", help="the entry")

    check = actions.add_parser("check", help="play an entry's managers on dice that its author did not choose")
    check.add_argument("entry", metavar="FILE")
    check.add_argument("seeds", nargs="*", metavar="SEEDS", help="its managers, if they are not where it says")
    for each in (enter, check):
        add_workers(each)


def run(arguments: argparse.Namespace) -> None:
    if arguments.action == "show":
        print(scoreboard(arguments.folder))
        return
    with progress_bar("Playing") as update:
        if arguments.action == "check":
            said = check_entry(arguments.entry, arguments.seeds or None, workers=arguments.workers, progress=update)
        else:
            keys = ("track", "name", "command", "core_minutes", "steps", "rules", "games", "workers")
            settings = {key: getattr(arguments, key) for key in keys}
            said = str(make_entry(arguments.seeds, arguments.out, progress=update, **settings))
    print(said)
