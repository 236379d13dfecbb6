"""A tackle for the referee to rule on."""

from tests.pitch import ONE, play, restart, setup, where


def level_tackle(rules, dice, square=(9, 12)):
    """Away's shirt 1 tackles home's, and the dice are equal."""
    tackler = (square[0] - 2, square[1])
    return play(
        setup(rules, {1: square}, {1: tackler}, 1, [2, 3, 3, *dice], crowd=True, to_move=1), ONE, tackler, square
    )


def ruling(game):
    yellow = game.position()["yellow"]
    cards = [f"yellow {who}" for side, who in enumerate(("holder", "tackler")) if yellow[side][1]]
    cards += [f"red {who}" for side, who in enumerate(("holder", "tackler")) if where(game, side, 1) is None]
    return (*(restart(game) or ("play on", game.to_move)), *cards)
