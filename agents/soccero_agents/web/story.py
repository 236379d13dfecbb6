"""What a page says beyond the commentary: whose restart it is, why equal dice decided, and a shoot-out's kicks."""

from soccero_gym import Game, Rules
from soccero_gym.engine.penalties import penalty_scores
from soccero_gym.render.commentary import Remark, commentary
from soccero_gym.render.moves import Move, Roll
from soccero_gym.render.words import RESTARTS, SIDES, capital, situation


def restart_name(game: Game) -> str:
    """Such as "corner to home", or nothing in open play."""
    restart = game.position()["restart"]
    return f"{RESTARTS[restart]} to {SIDES[game.record['turn_side']]}" if restart else ""


def state_of_play(game: Game) -> str:
    words, restart = situation(game), restart_name(game)
    return capital(f"{restart}: {words.partition(': ')[2]}") if restart else words


def tie_rule(rules: Rules) -> str:
    """What equal dice mean in a tackle."""
    if rules.referee is not None:
        return "the referee's card decides a tie"
    return "a tie is a foul" if rules.fouls else "a tie goes to the holder"


def remarks_on(move: Move) -> list[Remark]:
    remarks, dice = commentary(move), move.after.last_dice
    if "tackle" in move.events and dice[0] == dice[1]:
        kind, text = remarks[0]
        both = "" if str(dice[0]) + " against" in text or "both rolled" in text else f"both rolled {dice[0]}, and "
        remarks[0] = Remark(kind, f"{text}; {both}{tie_rule(move.before.rules)}")
    return remarks


def shoot_out(move: Move) -> list[tuple[Remark, tuple[Roll, ...]]]:
    """If the move ended in one: how it works, and then each kick with its dice."""
    if "shootout" not in move.events:
        return []
    *others, last = (str(total) for total in range(2, 13) if not penalty_scores(total))
    rule = f"Level, so a shoot-out: a kick is two dice, and scores unless they make {', '.join(others)} or {last}"
    told: list[tuple[Remark, tuple[Roll, ...]]] = [(Remark("period", rule), ())]
    dice, goals = move.after.last_dice[sum(len(roll.faces) for roll in move.rolls) :], [0, 0]
    for kick, faces in enumerate(zip(dice[::2], dice[1::2], strict=True)):
        scores = bool(penalty_scores(sum(faces)))
        goals[kick % 2] += scores
        fate = f"{SIDES[kick % 2]} {'scores' if scores else 'misses'} kick {kick // 2 + 1}"
        text = f"{fate}: the dice make {sum(faces)}, and it is {goals[0]}-{goals[1]} on penalties"
        told.append((Remark("whistle", capital(text)), (Roll("Penalty", faces),)))
    return told
