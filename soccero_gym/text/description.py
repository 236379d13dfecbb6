"""The position in words: all that the rules remember, and the choices. Facts, and no advice."""

from collections.abc import Iterator
from typing import Any

from soccero_gym.engine.free_moves import free_moves_left
from soccero_gym.game import Game
from soccero_gym.rules.compile import tables_of
from soccero_gym.text.notation import (
    MAY_BEND,
    after,
    button,
    choices,
    legal_buttons,
    legal_squares,
    square_list,
    square_name,
)

SIDES = ("Home", "Away")
_ROLLS = {"one_die": "one die", "two_dice": "two dice", "shot": "a shot", "header": "a header", "throw": "a throw"}
_RESTARTS = {
    "kick_off": "kick-off",
    "start_kick": "kick from the keeper's hands",
    "throw_in": "throw-in",
    "direct": "direct free kick",
    "indirect": "indirect free kick",
}


def describe(game: Game) -> str:
    """The position and the choices, for the side to move, in ASCII. `explain_rules` says how to read it.

    Example:
        >>> print(describe(Game("five_a_side", seed=0)))
    """
    facts = game.position() | game.memory()
    lines = [*_match(game, facts), *(_team(game, facts, side) for side in (0, 1))]
    if not game.over:
        lines += [" ".join(_ball(game, facts)), " ".join(_turn(game, facts)), f"You may write: {choices(game)}"]
        lines += _within_reach(game, facts)
    return "\n".join(line for line in lines if line)


def _match(game: Game, facts: dict[str, Any]) -> Iterator[str]:
    board, score = game.rules.board, "Home {}, Away {}".format(*game.score)
    if game.to_move is None:
        kicks = " Shoot-out: {}-{}.".format(*facts["shootout"]) if any(facts["shootout"]) else ""
        yield f"Full time. {score}.{kicks}"
        return
    row = 0 if game.to_move else board.height - 1
    goal = [board.square(x, row) for x in board.centred(board.goal_width, 0, 0)[0].nonzero()[0]]
    yield f"You are {SIDES[game.to_move]}, and attack the goal at {square_list(board, goal)}."
    yield f"{score}. Half {facts['half']}, turn {facts['turn'] + 1} of {game.rules.turns_per_half}."


def _player(game: Game, facts: dict[str, Any], side: int, shirt: int) -> str:
    square = facts["players"][side][shirt]
    if square is not None:
        return square_name(game.rules.board, square)
    return "(to be placed)" if shirt in facts["taken_off"][side] else "(sent off)"


def _team(game: Game, facts: dict[str, Any], side: int) -> str:
    """In the order of their shirts, which breaks ties."""
    players = []
    for shirt, cards in enumerate(facts["yellow"][side]):
        players.append(_player(game, facts, side, shirt) + (f"({cards} yellow)" if cards else ""))
    notes = [
        f" {title}: {' '.join(_player(game, facts, side, shirt) for shirt in facts[key][side])}."
        for key, title in (("barred", "Barred from the ball"), ("placed", "Already placed"))
        if facts[key][side]
    ]
    return f"{SIDES[side]}: keeper {players[0]}, field players {' '.join(players[1:])}.{''.join(notes)}"


def _ball(game: Game, facts: dict[str, Any]) -> Iterator[str]:
    rules, ball, last = game.rules, facts["ball"], SIDES[facts["last_side"]]
    holders = [name for name, team in zip(SIDES, facts["players"], strict=True) if ball in team]
    if ball is None:
        yield "The ball waits for its spot."
    else:
        yield f"Ball: {square_name(rules.board, ball)}, {f'held by {holders[0]}' if holders else 'loose'}."
    yield f"{last} had it last, for {facts['possession_count']} of {rules.possession_turns} turns,"
    yield f"and has carried it in {facts['carry_count']} of {rules.carry_turns}."
    if facts["restart_taker"] is not None:
        yield f"{_player(game, facts, facts['last_side'], facts['restart_taker'])} took the restart."
    if facts["back_pass"] is not None and rules.start_kick:
        yield f"{SIDES[facts['back_pass']]}'s keeper may not use his hands."


def _turn(game: Game, facts: dict[str, Any]) -> Iterator[str]:
    if restart := facts["restart"]:
        yield f"Restart: {_RESTARTS.get(restart, restart.replace('_', ' '))} for {SIDES[facts['turn_side']]}."
    if game.phase in ("lift", "place"):
        yield f"Placings left: {max(0, free_moves_left(game.record, tables_of(game.rules)))}."
    if facts["roll"]:
        yield f"Points: {facts['points']}{' left' if facts['spent'] else ''}, from {_ROLLS[facts['roll']]}."
    if facts["runner"] is not None:
        yield f"The runner is {_player(game, facts, facts['to_move'], facts['runner'])}."
    if game.phase == "aim":
        yield f"The ball {'may bend' if facts['may_bend'] else 'goes straight'}."
    for key, words in (
        ("in_air", "A ball that is played now is in the air."),
        ("carried", "The ball has been carried in this turn."),
        ("left_ball", "The runner leaves the ball."),
        ("headers", "Headers in this turn: {}."),
        ("retakes", "Retakes: {}."),
    ):
        if facts[key]:
            yield words.format(facts[key])


def _within_reach(game: Game, facts: dict[str, Any]) -> Iterator[str]:
    """The choices that follow the next one, where a player names both in one answer."""
    if game.phase != "select":
        return
    board, ball, tackles = game.rules.board, facts["ball"], []
    if ball in facts["players"][1 - facts["to_move"]]:
        for action in (each for each in game.legal_actions() if each < board.squares):
            running = after(game, action)
            if ball in legal_squares(running):
                runner = _player(game, facts, facts["to_move"], running.memory()["runner"])
                tackles.append(f"{runner}-{square_name(board, ball)}")
    if tackles:
        yield f"Tackles: {' '.join(tackles)}"
    if "kick" in legal_buttons(game):
        straight, bent = (set(legal_squares(after(game, button(game, "kick"), [face]))) for face in (1, MAY_BEND))
        yield f"A kick can reach: {square_list(board, straight)}"
        yield f"If it may bend, also: {square_list(board, bent - straight)}"
