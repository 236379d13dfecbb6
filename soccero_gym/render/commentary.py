"""A move in plain words. Every whistle names its cause."""

from typing import NamedTuple

from soccero_gym.engine import names
from soccero_gym.engine.board import distance, in_zone
from soccero_gym.engine.free_moves import next_to_place
from soccero_gym.engine.players import player_at
from soccero_gym.render.moves import PLAYS, Move
from soccero_gym.render.words import RESTARTS, SIDES, capital, counted, player_name, result


class Remark(NamedTuple):
    kind: str  # goal, card, whistle, period, play, or detail for the small steps between
    text: str


def commentary(move: Move) -> list[Remark]:
    """What there is to say about the move, in order. It may be nothing."""
    remarks = (*_main(move), *_card(move), *_charted_penalty(move), *_end_of_turn(move))
    return [Remark(kind, capital(text)) for kind, text in remarks if text]


def _main(move: Move) -> list[Remark]:
    if move.action is None:
        return [_infringement(move)]
    forced = [Remark("whistle", f"{_lapse(move)}, so the referee decides")] if "timeout" in move.events else []
    if move.events & PLAYS:
        return [*forced, _shot_on_target(move) if _is_on_target(move) else _play(move)]
    if "tackle" in move.events:
        return [_tackle(move)]
    if "run" in move.events:
        return [_run(move)]
    return [*forced, _button(move) if move.button else _preparation(move)]


def _whistle(move: Move, cause: str) -> Remark:
    """The restart that the cause led to, unless the half ended first."""
    if "penalty" in move.events:
        return Remark("whistle", f"penalty to {SIDES[move.penalty_side]}: {cause}")
    return _restart(move, cause)


def _restart(move: Move, cause: str) -> Remark:
    for restart in ("goal_kick", "corner", "throw_in", "direct", "indirect"):
        if restart in move.events:
            return Remark("whistle", f"{RESTARTS[restart]} to {SIDES[move.after.record['turn_side']]}: {cause}")
    return Remark("whistle", cause)


def _goal(move: Move, how: str) -> Remark:
    home, away = move.after.score
    return Remark("goal", f"goal for {SIDES[move.scorer or 0]}, {home}-{away}: {how}")


def _lapse(move: Move) -> str:
    return f"{SIDES[move.side]} {'runs out of time' if move.number < 0 else 'tries an illegal move'}"


def _infringement(move: Move) -> Remark:
    runner = player_name(move.before.record["runner"])
    if "hand_ball" in move.events:
        return _whistle(move, f"hand ball by {player_name(move.after.record['booked'])}")
    if "carrying" in move.events:
        return _whistle(move, f"{runner} carries the ball illegally")
    if "position" in move.events:
        return _whistle(move, f"{runner} heads for a square that he may not stand on")
    loss = "the ball" if move.before.phase in ("aim", "header") else "the rest of the turn"
    return Remark("whistle", f"{_lapse(move)}, and loses {loss}")


def _barred(move: Move, player: int) -> Remark | None:
    if "second_touch" in move.events:
        return _whistle(move, f"{player_name(player)} took the restart, and may not touch the ball again first")
    if "offside" in move.events:
        return _whistle(move, f"{player_name(player)} was offside when the ball was played")
    return None


def _run(move: Move) -> Remark:
    runner = int(move.before.record["runner"])
    length = counted(distance(move.tables, *(move.run or ())), "square")
    if move.square == move.origin:
        return _barred(move, runner) or Remark("play", f"{player_name(runner)} gets to the loose ball")
    if "carry" in move.events:
        return Remark("play", f"{player_name(runner)} dribbles {length}")
    return Remark("detail", f"{player_name(runner)} runs {length}")


def _tackle(move: Move) -> Remark:
    tackler, holder = player_name(move.before.record["runner"]), player_name(move.holder)
    events, (tacklers_die, holders_die) = move.events, move.after.last_dice[:2]
    review = "after a video review, " if events & {"red_review", "penalty_review"} else ""
    if "scuffle" in events:
        keeps = tackler if "tackle_won" in events else holder
        return Remark("whistle", f"{review}a scuffle between {tackler} and {holder} leaves {keeps} with the ball")
    if "tackle_won" in events:
        return Remark("play", f"{tackler} takes the ball off {holder}, {tacklers_die} against {holders_die}")
    if "play_on" in events:
        return Remark("play", f"{holder} goes down under a tackle from {tackler}, but the referee waves play on")
    if "offside" in events:
        return _whistle(move, f"the referee stops the tackle, and calls {holder} offside")
    if "foul" in events:
        awarded = move.penalty_side if "penalty" in events else move.after.record["turn_side"]
        if "referee" in events and events & {"half_time", "full_time"}:
            return _whistle(move, f"{review}the referee sees a foul between {tackler} and {holder}")
        by_holder = "referee" in events and awarded == move.side
        offence = f"{holder} fouls {tackler}" if by_holder else f"{tackler} fouls {holder}"
        return _whistle(move, f"{review}{offence} (both rolled {holders_die})")
    if review:
        return _whistle(move, f"{review}{tackler} is seen to have played the ball")
    return Remark("play", f"{holder} holds off {tackler}, {holders_die} against {tacklers_die}")


def _is_on_target(move: Move) -> bool:
    return in_zone(move.tables, move.side, move.square, names.FAR_GOAL)


def _shot_on_target(move: Move) -> Remark:
    events, player = move.events, player_name(move.holder)
    if "keeper_tips" in events:
        return _whistle(move, "the keeper tips it wide")
    if "keeper_holds" in events:
        return Remark("play", f"saved: the keeper holds the {'header' if 'header' in events else 'shot'} from {player}")
    if "goal_disallowed" in events:
        return _whistle(move, f"{player} finds the net, but the video review rules it out")
    verb = "heads" if "header" in events else "lobs" if "air" in events else "curls" if "bend" in events else "drives"
    where = "past the keeper's dive" if "keeper_beaten" in events else "in"
    length = counted(distance(move.tables, move.origin, move.square), "square")
    reach = "the penalty mark" if move.before.record["restart"] == names.PENALTY else length
    review = ", and it stands after a video review" if "goal_review" in events else ""
    return _goal(move, f"{player} {verb} it {where} from {reach}{review}")


def _play(move: Move) -> Remark:
    events, player, receiver = move.events, player_name(move.holder), move.stood_on(move.square)
    verbs = {"header": "heads", "throw": "throws", "air": "lofts", "bend": "curls", "kick": "plays"}
    verb = next(word for event, word in verbs.items() if event in events)
    if "deflection" in events:
        return _whistle(move, f"{player} plays it out off an opponent")
    if "out" in events:
        return _whistle(move, f"{player} shoots wide" if "shot" in events else f"{player} {verb} it out")
    if whistled := _barred(move, receiver):
        return whistled
    if receiver == names.NOBODY:
        text = f"the shot from {player} falls short" if "shot" in events else f"{player} {verb} it into space"
    elif "shot" in events:
        text = f"the shot from {player} gets no further than {player_name(receiver)}"
    else:
        text = f"{player} {verb} it {'to' if 'pass' in events else 'straight to'} {player_name(receiver)}"
    return Remark("play", text)


def _button(move: Move) -> Remark:
    side, holder, dice = SIDES[move.side], player_name(move.holder), move.after.last_dice
    if "retake" in move.events:
        return Remark("whistle", "the kick is taken again: the ball has to leave the penalty area")
    if move.button in ("ONE", "TWO"):
        return Remark("detail", f"{side} rolls {' and '.join(map(str, move.rolls[0].faces))}")
    if move.button == "SHOOT":
        return Remark("play", f"{holder} shoots, with {counted(sum(dice[:2]), 'point')}")
    if move.button == "HANDS":
        return Remark("play", f"{holder} picks the ball up")
    texts = {
        "KICK": f"{holder} looks for a pass",
        "LEAVE": f"{holder} leaves the ball",
        "HEAD": f"{holder} rises for a header",
        "DONE": {"lift": f"{side} is ready", "header": f"{holder} brings it down"}.get(move.before.phase),
    }
    return Remark("detail", texts[move.button or ""] or f"{side} ends the turn")


def _preparation(move: Move) -> Remark:
    if move.before.phase == "taker":
        return Remark("detail", f"{player_name(move.stood_on(move.square))} will take it")
    if move.before.phase == "place":
        return Remark("detail", f"{player_name(next_to_place(move.before.record, move.tables))} takes up position")
    return Remark("detail", f"{SIDES[move.side]} places the ball" if move.before.phase == "spot" else "")


def _card(move: Move) -> list[Remark]:
    if not move.events & {"yellow_card", "red_card"}:
        return []
    player, off = player_name(move.after.record["booked"]), "sending_off" in move.events
    if "red_card" in move.events:
        spared = "who stays on, because his side cannot lose him"
        return [Remark("card", f"red card for {player}, {'who is sent off' if off else spared}")]
    return [Remark("card", f"second yellow card for {player}, who is sent off" if off else f"yellow card for {player}")]


def _charted_penalty(move: Move) -> list[Remark]:
    if not move.charted_penalty:
        return []
    if "goal" in move.events:
        return [_goal(move, "the penalty is put away")]
    fate = "the penalty is saved" if "penalty_saved" in move.events else "the penalty is missed"
    if "rebound" in move.events:
        return [Remark("play", f"{fate}, and the taker follows up")]
    if move.events & {"goal_kick", "corner", "throw_in", "time_wasting", "half_time", "full_time"}:
        return [Remark("play", fate) if "time_wasting" in move.events else _restart(move, fate)]
    gatherer = player_at(move.after.record, move.after.record["ball"])
    return [Remark("play", f"{fate}, and {player_name(gatherer)} has the ball")]


def _end_of_turn(move: Move) -> list[Remark]:
    after, remarks = move.after, []
    if "keeper_collects" in move.events:
        remarks.append(Remark("play", "the keeper collects it in his goal area"))
    if "time_wasting" in move.events:
        waster, turns = SIDES[1 - after.record["turn_side"]], counted(after.rules.possession_turns, "turn")
        remarks.append(_restart(move, f"time-wasting, as {waster} has kept the ball for {turns}"))
    if "half_time" in move.events:
        remarks.append(Remark("period", "half time, {}-{}: away kicks off the second half".format(*after.score)))
    if "full_time" in move.events:
        remarks.append(Remark("period", f"full time: {result(after)}"))
    return remarks
