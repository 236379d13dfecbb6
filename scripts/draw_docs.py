"""Draw the manual's pictures: the rules' diagrams, the browser's pages, or a GIF of a goal between two managers."""

import argparse
import itertools
import shutil
import threading
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from soccero_gym import Game, Games, InputError, Rules, load_manager
from soccero_gym.engine.names import BUTTONS
from soccero_gym.managers import Seated, play
from soccero_gym.render.moves import moves_from
from soccero_gym.render.pitch import draw_pitch
from soccero_gym.render.scene import Scene
from soccero_gym.replay import Replay
from soccero_gym.seeds import stream_from

RULES, CELL, MOST_MATCHES = Rules.extended(), 36, 50
Place = tuple[int, int]


def set_up(home: dict[int, Place], away: dict[int, Place], ball: Place, dice: list[int], **more: Any) -> Game:
    """Only the given shirts and the keepers are on the board."""
    teams = ({0: (9, 1), **home}, {0: (9, 25), **away})
    players = [[RULES.board.square(*team[shirt]) if shirt in team else None for shirt in range(11)] for team in teams]
    return Game.from_position(RULES, {"players": players, "ball": RULES.board.square(*ball), **more}, dice=dice)


def diagram(game: Game, clicks: list[str | Place], columns: Place = (0, 18), rows: Place = (0, 26)) -> Image.Image:
    """A part of the board after home has pressed those buttons and named those squares."""
    board, scene = RULES.board, Scene.of(game)
    actions = [board.squares + BUTTONS.index(each) if isinstance(each, str) else board.square(*each) for each in clicks]
    for move in moves_from(game, actions):
        scene = scene.after(move)
    box = (CELL * rows[0], CELL * columns[0], CELL * (rows[1] + 1), CELL * (columns[1] + 1))
    return draw_pitch(scene, CELL).crop(box)


def side_by_side(*pictures: Image.Image) -> Image.Image:
    gap = np.full((pictures[0].height, CELL // 3, 3), 255, np.uint8)
    return Image.fromarray(np.hstack([part for picture in pictures for part in (gap, np.asarray(picture))][1:]))


def diagrams() -> dict[str, Image.Image]:
    near = {"columns": (4, 14), "rows": (8, 18)}
    kicker = ({7: (9, 13), 9: (7, 15)}, {4: (9, 15)}, (9, 13))
    runner = set_up({7: (9, 13), 9: (6, 14)}, {4: (9, 16), 5: (11, 11)}, (9, 16), [4])
    shooter = set_up({9: (7, 21)}, {3: (12, 22)}, (7, 21), [3, 2, 6])
    passer = set_up({7: (9, 17), 9: (6, 22), 10: (12, 20)}, {2: (7, 20), 3: (13, 19)}, (9, 17), [4, 1])
    crowd = ({7: (1, 25), 9: (6, 22), 10: (10, 21)}, {2: (8, 23), 3: (5, 24)}, (1, 25))
    corner = set_up(*crowd, [], phase="lift", restart="corner")
    return {
        "board": diagram(Game(RULES, 0), []),
        "running": diagram(runner, ["ONE", (9, 13)], **near),
        "kicking": side_by_side(*(diagram(set_up(*kicker, [4, die]), ["ONE", "KICK"], **near) for die in (1, 6))),
        "shooting": diagram(shooter, ["SHOOT"], (3, 15), (18, 26)),
        "offside": diagram(passer, ["ONE", "KICK", (9, 21)], (3, 15), (15, 26)),
        "free-moves": diagram(corner, [(10, 21)], (0, 14), (17, 26)),
    }


def draw_diagrams(arguments: argparse.Namespace) -> None:
    for name, picture in diagrams().items():
        picture.save(path := arguments.out / f"rules-{name}.png", optimize=True)
        print(f"Wrote {path}")


def play_match(names: list[str], rules: Rules, seed: int) -> Replay:
    managers, games = [Seated(load_manager(name, rules), 1) for name in names], Games.new(rules, 1, seed)
    streams, rng = np.array([stream_from(seed, "seat")], np.uint64), np.random.default_rng(seed)
    moves = [int(action) for _, (action,) in play(games, managers, streams=streams, rng=rng)]
    return Replay.from_moves(Game(rules, seed), moves, names)


def draw_goal(arguments: argparse.Namespace) -> None:
    """The moves that lead up to the first goal that has that many before it, in the matches from `seed` on."""
    for seed in range(arguments.seed, arguments.seed + MOST_MATCHES):
        replay = play_match(arguments.managers, Rules.load(arguments.rules), seed)
        moves = enumerate(moves_from(replay.game(0), replay.moves), 1)
        kick_offs = [(0, frozenset[str]()), *((n, move.events) for n, move in moves if "kick_off" in move.events)]
        for (start, _), (end, events) in itertools.pairwise(kick_offs):
            if "half_time" not in events and end - start >= arguments.moves:
                first, path = end - arguments.moves + 1, arguments.out / "match.gif"
                replay.save_gif(path, first=first, last=end, width=arguments.width)
                print(f"Wrote {path}: seed {seed}, moves {first} to {end}, {path.stat().st_size:,} bytes")
                return
    raise InputError(f"no goal came {arguments.moves} moves after a kick-off in {MOST_MATCHES} matches")


def draw_pages(arguments: argparse.Namespace) -> None:
    """The game once the coach has led a person to a move of several runs, the viewer at a goal, and a report."""
    from playwright.sync_api import sync_playwright

    from soccero_agents.analysis import analyse
    from soccero_agents.web.app import create_app
    from soccero_agents.web.lobby import Lobby
    from soccero_agents.web.page import viewer_page
    from soccero_agents.web.report import report_page
    from soccero_agents.web.server import listen

    server = listen(create_app(Lobby(["medium"], arguments.rules, seed=arguments.seed)), 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_page(viewport={"width": 1280, "height": 840}, reduced_motion="reduce")
        page.set_default_timeout(300_000)
        page.goto("http://{}:{}/".format(*server.socket.getsockname()))
        page.select_option("#speed", label="Instant")
        page.click("#kick-off")
        page.click("#coach-switch")
        while page.wait_for_selector("#decision[aria-busy=false] ~ #coach[aria-busy=false] #follow"):
            arrows, worse = page.locator("#advice-layer .number"), page.locator("#alternatives li", has_text="Costs")
            if page.is_visible("[data-name=KICK]") and arrows.count() > 1 and worse.count() == 2:
                break
            page.keyboard.press("Shift")  # so that it is no double click
            page.click("#follow")
        page.select_option("#speed", label="Normal")
        page.screenshot(path=arguments.out / "play.png")
        page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
        page.set_content(viewer_page(play_match(["hard", "medium"], Rules.load(arguments.rules), arguments.seed)))
        page.click("#next-goal")
        page.wait_for_selector("#banner")
        page.screenshot(path=arguments.out / "viewer.png")
        analysis = analyse(play_match(["easy", "medium"], Rules.load(arguments.rules), arguments.seed))
        page = browser.new_page(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")
        page.set_content(report_page(analysis))
        page.screenshot(path=arguments.out / "analysis.png")
    print(f"Wrote play.png, viewer.png and analysis.png in {arguments.out}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("managers", nargs="*", metavar="MANAGER", help="home and away")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "images", help="a folder")
    parser.add_argument("--pages", action="store_true", help="draw the browser's pages; needs Playwright and Chromium")
    parser.add_argument("--rules", default="extended")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--moves", type=int, default=50, help="how many the GIF shows")
    parser.add_argument("--width", type=int, default=640, help="of the GIF, in pixels")
    arguments = parser.parse_args()
    if len(arguments.managers) not in (0, 2):
        parser.error("give two managers for the GIF, or none for the diagrams")
    if arguments.pages and arguments.managers:
        parser.error("--pages takes no managers")
    arguments.out.mkdir(parents=True, exist_ok=True)
    try:
        (draw_pages if arguments.pages else draw_goal if arguments.managers else draw_diagrams)(arguments)
    except InputError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
