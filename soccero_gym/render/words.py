"""Football words for sides, players, restarts and the state of play."""

from soccero_gym.engine import names
from soccero_gym.game import Game

SIDES = ("home", "away")
RESTARTS = {
    "kick_off": "kick-off",
    "start_kick": "keeper's kick",
    "goal_kick": "goal kick",
    "corner": "corner",
    "throw_in": "throw-in",
    "direct": "direct free kick",
    "indirect": "indirect free kick",
    "penalty": "penalty",
}
_TASKS = {
    "declare": "to roll",
    "select": "to pick a player",
    "run": "to run",
    "aim": "to aim",
    "header": "may head it on",
    "spot": "to place the ball",
    "taker": "to pick a taker",
    "lift": "may move a player",
    "place": "to place a player",
}


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def shirt_label(shirt: int) -> str:
    return str(shirt) if shirt else "K"


def player_name(player: int) -> str:
    """Such as "home 7" or "the away keeper"."""
    side, shirt = divmod(int(player), names.MAX_TEAM)
    return f"{SIDES[side]} {shirt}" if shirt else f"the {SIDES[side]} keeper"


def clock(game: Game) -> str:
    if game.over:
        return "Full time"
    turn, turns = int(game.record["turn"]), game.rules.turns_per_half
    half = "1st half" if game.record["half"] == 1 else "2nd half"
    return f"{half}, turn {turn + 1} of {turns}" if turn < turns else f"{half}, added time"


def result(game: Game) -> str:
    """Of a finished match."""
    score = "{}-{}".format(*sorted(game.score, reverse=True))
    kicks = "{}-{}".format(*sorted(game.record["shootout"].tolist(), reverse=True))
    if game.winner is None:
        return f"a {score} draw"
    how = f"{kicks} on penalties, after a {score} draw" if game.score[0] == game.score[1] else score
    return f"{SIDES[game.winner]} wins {how}"


def situation(game: Game) -> str:
    """Who has to decide what, such as "Corner: home to aim, 7 points"."""
    if game.to_move is None:
        return capital(result(game))
    restart, points = names.RESTARTS[game.record["restart"]], int(game.record["points"])
    text = f"{SIDES[game.to_move]} {_TASKS[game.phase]}" + (f", {counted(points, 'point')}" if points else "")
    return capital(f"{RESTARTS[restart]}: {text}" if restart else text)
