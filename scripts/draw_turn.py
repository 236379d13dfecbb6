"""Draw the pictures of docs/game.md: one turn, decision by decision, and the shot that follows it."""

from pathlib import Path

from draw_docs import Place, diagram, side_by_side

from soccero_gym import Game, Rules

RULES, OUT = Rules.basic(), Path(__file__).parents[1] / "docs" / "images"
HOME = {0: (9, 1), 9: (8, 16), 10: (12, 18)}
AWAY = {0: (9, 25), 2: (8, 19), 3: (11, 22)}
DICE = [2, 4, 1, 2, 3, 3, 5]  # two for home, two for away, and the shot with its kick die
TURN: list[str | Place] = ["TWO", (8, 16), (4, 20), (12, 18), (12, 20)]
REPLY: list[str | Place] = ["TWO", (7, 4), (10, 4)]  # in away's frame
SHOT: list[str | Place] = ["SHOOT", (7, 26)]


def position() -> Game:
    players = [[RULES.board.square(*team[n]) if n in team else None for n in range(11)] for team in (HOME, AWAY)]
    return Game.from_position(RULES, {"players": players, "ball": RULES.board.square(*HOME[9])}, dice=DICE)


def main() -> None:
    clicks = [*TURN, *REPLY, *SHOT]
    for name, moments in {"declare": (0, 1), "run": (2, 3), "end": (4, 5), "shot": (8, 9)}.items():
        pictures = (diagram(position(), clicks[:made], (2, 15), (14, 26)) for made in moments)
        side_by_side(*pictures).save(path := OUT / f"turn-{name}.png", optimize=True)
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
