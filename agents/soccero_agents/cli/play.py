"""Play in the browser against a manager or another person, or watch two managers."""

import argparse

from soccero_agents.cli.options import MANAGER_HELP, add_rules, add_trust_zip
from soccero_gym import InputError
from soccero_gym.errors import require_extra


def add_server_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: any that is free)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("managers", nargs="*", metavar="MANAGER", help=f"one to play, or two to watch: {MANAGER_HELP}")
    add_rules(parser)
    parser.add_argument("--coach", metavar="MANAGER", help="who coaches and analyses (default: champion-v0)")
    parser.add_argument("--sandglass", action="store_true", help="give people 30 seconds a turn")
    parser.add_argument("--seed", type=int, metavar="S", help="the first match's; each later one adds 1")
    add_trust_zip(parser)
    add_server_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    if len(arguments.managers) > 2:
        raise InputError(f"give one manager to play against or two to watch, not {len(arguments.managers)}")
    require_extra("play", "flask")
    from soccero_agents.web.app import create_app
    from soccero_agents.web.lobby import Lobby
    from soccero_agents.web.server import serve

    lobby = Lobby(
        arguments.managers, arguments.rules, arguments.coach, arguments.sandglass, arguments.seed, arguments.trust_zip
    )
    serve(create_app(lobby), arguments.port, not arguments.no_browser)
