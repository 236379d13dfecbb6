"""Check a recorded match, and open it in the viewer. With --html, --gif, --text or --check, no viewer opens."""

import argparse
from pathlib import Path

from soccero_agents.cli.play import add_server_arguments
from soccero_agents.web.page import viewer_page
from soccero_gym import InputError
from soccero_gym.errors import require_extra
from soccero_gym.files import check_output, user_path, write_output
from soccero_gym.replay import Replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a replay")
    parser.add_argument("--html", type=Path, metavar="OUT", help="write the viewer as one file that needs no server")
    parser.add_argument("--gif", type=Path, metavar="OUT", help="write an animation")
    parser.add_argument("--first", type=int, metavar="N", help="the GIF's first move, counted from 1")
    parser.add_argument("--last", type=int, metavar="N", help="the GIF's last move")
    parser.add_argument("--width", type=int, metavar="PIXELS", help="make the GIF smaller")
    parser.add_argument("--text", action="store_true", help="print the commentary, with the number of each move")
    parser.add_argument("--check", action="store_true", help="only say whether it replays exactly")
    add_server_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    clip = {key: value for key in ("first", "last", "width") if (value := getattr(arguments, key)) is not None}
    if clip and not arguments.gif:
        raise InputError(f"--{next(iter(clip))} goes with --gif")
    outputs = [path for path in (arguments.gif, arguments.html) if path]
    if len({user_path(path).resolve() for path in (arguments.file, *outputs)}) <= len(outputs):
        raise InputError("the replay, the GIF and the HTML must be different files")
    for path, kind in ((arguments.gif, "gif"), (arguments.html, "page")):
        if path:
            check_output(path, kind)
    replay = Replay.load(arguments.file)
    if arguments.gif:
        replay.save_gif(arguments.gif, **clip)
    if arguments.html:
        write_output(arguments.html, viewer_page(replay).encode())
    for path in outputs:
        print(f"Wrote {path}")
    if arguments.text:
        print("\n".join(f"{number:>5}  {text}" for number, text in enumerate(replay.commentary(), 1) if text))
    if arguments.check:
        print("{} replays exactly: {:,} moves, {}-{}".format(arguments.file, len(replay), *replay.score))
    if not (outputs or arguments.text or arguments.check):
        require_extra("play", "flask")
        from soccero_agents.web.app import serve_replay

        serve_replay(replay, arguments.port, not arguments.no_browser)
