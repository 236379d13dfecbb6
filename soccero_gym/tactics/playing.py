"""From a tactic to the actions that it plays."""

from typing import Annotated

import numpy as np

from soccero_gym.compiling import Array, Flag, Int64, compiled, on_stack, record_dtype
from soccero_gym.engine.actions import count_legal, forbid_all, is_legal, nearest_legal
from soccero_gym.engine.board import in_frame
from soccero_gym.engine.free_moves import allow_places, count_placed, next_to_place
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import (
    AIM,
    ANNOUNCED_SHOT,
    DECLARE,
    DONE,
    FAR_GOAL,
    HANDS,
    HEAD,
    HEADER,
    KICK,
    LIFT,
    NOBODY,
    ONE,
    ONE_DIE,
    OPEN_PLAY,
    OVER,
    PENALTY,
    PLACE,
    SELECT,
    SHOOT,
    TAKEN_OFF,
    TAKER,
    TWO,
)
from soccero_gym.engine.players import holds_ball, is_empty, is_keeper, keeper_of, nearest_field_player
from soccero_gym.engine.running import may_carry, run_to
from soccero_gym.engine.state import STATE, State
from soccero_gym.engine.tables import Tables
from soccero_gym.observations.threats import reach_of
from soccero_gym.tactics.errands import post_of, survey_errands
from soccero_gym.tactics.judging import (
    OUTLOOKS,
    SHOT,
    SKETCH,
    WORTH,
    Sketch,
    applies,
    begin_sketch,
    holding_worth,
    judge,
    keep_outlook,
    propose,
    read_shot,
    shift,
    shot_worth,
    towards_goal,
)
from soccero_gym.tactics.names import (
    CARRIES,
    ERRANDS,
    GO_FOR_THE_BALL,
    INSTEAD,
    KEEP_SHAPE,
    KICKS,
    PLAIN,
    SHOOT_NOW,
    TACKLE,
    WEIGHTS,
    Weights,
)
from soccero_gym.tactics.on_the_ball import collect, header_chance, survey_carries, survey_kicks, survey_tackles

LONGEST_PLAY = 40  # twelve runs and DONE, or a free move for each of sixteen players, take fewer actions
FURTHER_ERRANDS = 2  # with the points that a tactic leaves
RETURNS = 2  # of players to their posts, after those
GOAL_ZONE = FAR_GOAL.bit_length() - 1


class Play:
    """A copy of a match, and the actions that have been played on it."""

    state: Annotated[State, STATE]
    actions: Annotated[Array, np.int64, LONGEST_PLAY]
    count: Int64
    moved: Int64  # the players, one bit each
    is_over: Flag  # dice are to be rolled, or the turn or the side's free moves have ended


PLAY = record_dtype(Play)


@compiled
def spare_player(state: State, tables: Tables) -> int:
    """Who has the next free move: a player who was taken off, or the highest shirt that may be lifted. Or NOBODY."""
    if state.phase == PLACE:
        return next_to_place(state, tables)
    side = state.to_move
    for player in range(keeper_of(side) + tables.players - 1, keeper_of(side) + (tables.players - 1) // 2 - 1, -1):
        square = state.square[player]
        if square >= 0 and not is_keeper(player) and is_legal(state, in_frame(tables, side, square)):
            return player
    return NOBODY


@compiled
def survey_shot(tables: Tables, weights: Weights, sketch: Sketch) -> None:
    """A shot or a header now, against keeping the ball."""
    state = sketch.state
    side = state.to_move
    chance = sketch.now[SHOT] if state.phase == DECLARE else header_chance(state, tables, side, state.ball)
    if state.phase == DECLARE:
        holding_worth(tables, weights, sketch, side, state.restart == OPEN_PLAY and may_carry(state, tables), False)
        sketch.now[WORTH] = sketch.outlook[PLAIN, WORTH] = weights.patience * sketch.moved
    propose(sketch, SHOOT_NOW, NOBODY, 0, 0, 0.0)
    for entry in range(OUTLOOKS):
        sketch.outlook[SHOOT_NOW, entry] = sketch.now[entry]
    sketch.outlook[SHOOT_NOW, WORTH], sketch.outlook[SHOOT_NOW, SHOT] = shot_worth(weights, chance), chance


@compiled
def survey(match: State, tables: Tables, weights: Weights, sketch: Sketch, wanted: int, busy: int) -> None:
    """Find the move of each wanted tactic that applies, and perhaps of others. The ball is on the board."""
    begin_sketch(match, tables, sketch)
    state = sketch.state
    side, phase = state.to_move, state.phase
    sketch.points, sketch.busy, sketch.placing = state.points, busy, NOBODY
    judge(tables, weights, sketch, side)
    keep_outlook(sketch, PLAIN)
    for entry in range(OUTLOOKS):
        sketch.now[entry] = sketch.seen[entry]
    if phase == HEADER or (phase == DECLARE and is_legal(state, tables.squares + SHOOT)):
        survey_shot(tables, weights, sketch)
    if phase == LIFT or phase == PLACE:
        sketch.placing = spare_player(state, tables)
        if phase == LIFT and sketch.placing != NOBODY:
            shift(tables, sketch, sketch.placing, TAKEN_OFF)
            forbid_all(state, tables)
            allow_places(state, tables)
    if phase == SELECT or (sketch.placing != NOBODY and not is_keeper(sketch.placing)):
        survey_errands(tables, weights, sketch, wanted)
    may_tackle = phase == DECLARE or (phase == SELECT and state.roll == ONE_DIE and not state.spent)
    if may_tackle and wanted >> TACKLE & 1 and holds_ball(state, 1 - side):
        survey_tackles(tables, weights, sketch, state.points if phase == SELECT else 0)
    if phase == AIM or (phase == SELECT and wanted & KICKS and is_legal(state, tables.squares + KICK)):
        survey_kicks(tables, weights, sketch)
    if phase == SELECT and is_empty(state, state.ball) and wanted & (CARRIES | 1 << GO_FOR_THE_BALL):
        collect(tables, weights, sketch)
    if phase == SELECT and wanted & CARRIES and holds_ball(state, side) and may_carry(state, tables):
        survey_carries(tables, weights, sketch)


@compiled
def stand_in(sketch: Sketch, tactic: int) -> int:
    """The tactic, or what it falls back on."""
    while tactic != PLAIN and not applies(sketch, tactic):
        tactic = INSTEAD[tactic]
    return tactic


@compiled
def has_choice(state: State, tables: Tables) -> bool:
    """Whether the side to move has a tactic to choose. Where it has not, every tactic plays the same."""
    side = state.to_move
    if state.phase == SELECT:
        return True
    if state.phase == AIM:
        reaches_goal = False
        for word in range(tables.words):
            reaches_goal |= state.legal[word] & tables.zone_squares[GOAL_ZONE, word] != 0
        return state.roll != ANNOUNCED_SHOT and not reaches_goal and count_legal(state, tables) > 1
    if state.phase == HEADER:
        return header_chance(state, tables, side, state.ball) > 0
    if state.phase == LIFT or state.phase == PLACE:
        player = spare_player(state, tables)
        return state.restart != PENALTY and player != NOBODY and not is_keeper(player)
    if state.phase != DECLARE or state.restart == PENALTY:
        return False
    if holds_ball(state, 1 - side):
        return reach_of(state, tables, side) > 0
    if not is_legal(state, tables.squares + SHOOT):
        return False
    sketch = on_stack(SKETCH)
    begin_sketch(state, tables, sketch)
    return read_shot(tables, sketch, side)[0] > 0


@compiled
def add(play: Play, action: int) -> None:
    play.actions[play.count] = action
    play.count += 1


@compiled
def move_freely(tables: Tables, play: Play, action: int) -> None:
    """An action of the free moves."""
    side = play.state.to_move
    add(play, action)
    move(play.state, tables, action)
    play.is_over = play.state.to_move != side


@compiled
def run_straight(tables: Tables, play: Play, player: int, square: int) -> None:
    """The copy's legal actions are not kept up, since the way was found open. A tackle is not played on it."""
    state = play.state
    add(play, in_frame(tables, state.to_move, state.square[player]))
    add(play, in_frame(tables, state.to_move, square))
    play.is_over = not is_empty(state, square)
    if not play.is_over:
        state.runner = player
        run_to(state, tables, square)
        play.is_over = state.phase != SELECT


@compiled
def run(tables: Tables, play: Play, sketch: Sketch, tactic: int) -> None:
    """The runs of a tactic's move, or its free move."""
    state, player = play.state, sketch.player[tactic]
    side, corner, square = state.to_move, sketch.corner[tactic], sketch.square[tactic]
    play.moved |= 1 << player
    if state.phase == SELECT:
        run_straight(tables, play, player, corner)
        if corner != square:
            run_straight(tables, play, player, square)
        return
    if state.phase == LIFT:
        move_freely(tables, play, in_frame(tables, side, state.square[player]))
    move_freely(tables, play, in_frame(tables, side, square))


@compiled
def best_errand(sketch: Sketch, least: float) -> int:
    """The errand that gains most, if that is more than `least`; else PLAIN."""
    best = PLAIN
    for tactic in range(PLAIN):
        if (ERRANDS & sketch.found) >> tactic & 1 and sketch.rating[tactic] > least:
            best, least = tactic, sketch.rating[tactic]
    return best


@compiled
def spend_the_rest(tables: Tables, weights: Weights, play: Play, sketch: Sketch, errands: int) -> None:
    """Other players help with the points that are left, and then go back to their posts."""
    for _ in range(errands):
        if play.is_over:
            return
        survey(play.state, tables, weights, sketch, ERRANDS, play.moved)
        tactic = best_errand(sketch, 0.0)
        if tactic == PLAIN:
            break
        run(tables, play, sketch, tactic)
    for _ in range(RETURNS):
        if play.is_over:
            return
        survey(play.state, tables, weights, sketch, 1 << KEEP_SHAPE, play.moved)
        if not applies(sketch, KEEP_SHAPE):
            break
        if sketch.outlook[KEEP_SHAPE, WORTH] >= sketch.now[WORTH] - 4 * weights.astray:
            run(tables, play, sketch, KEEP_SHAPE)
        play.moved |= 1 << sketch.player[KEEP_SHAPE]
    if not play.is_over:
        add(play, tables.squares + DONE)


@compiled
def finish_free_moves(tables: Tables, weights: Weights, play: Play, sketch: Sketch, helps: bool) -> None:
    """With `helps`, players are placed for as long as that gains. Those who were taken off go to their posts."""
    state = play.state
    while not play.is_over:
        tactic = PLAIN
        if helps:
            survey(state, tables, weights, sketch, ERRANDS, 0)
            is_free = state.to_move != state.turn_side or count_placed(state, state.to_move) == 0
            tactic = best_errand(sketch, 0.0 if is_free else weights.free_move)
        if tactic != PLAIN:
            run(tables, play, sketch, tactic)
        elif state.phase == PLACE:
            post = post_of(state, tables, weights, next_to_place(state, tables))
            move_freely(tables, play, nearest_legal(state, tables, post))
        else:
            move_freely(tables, play, tables.squares + DONE)


@compiled
def plain_action(state: State, tables: Tables, weights: Weights, sketch: Sketch) -> int:
    """Where there is no choice."""
    side = state.to_move
    if state.phase == DECLARE:
        button = HANDS if is_legal(state, tables.squares + HANDS) else SHOOT if state.restart == PENALTY else TWO
        return tables.squares + button
    if state.phase == HEADER or state.phase == LIFT:
        return tables.squares + DONE
    if state.phase == AIM:
        survey(state, tables, weights, sketch, KICKS, 0)
        return in_frame(tables, side, sketch.square[PLAIN])
    if state.phase == PLACE:
        return nearest_legal(state, tables, post_of(state, tables, weights, next_to_place(state, tables)))
    if state.phase == TAKER:
        return nearest_legal(state, tables, state.square[nearest_field_player(state, tables, side, state.ball)])
    if state.ball < 0:  # a spot
        return nearest_legal(state, tables, in_frame(tables, side, tables.goal_mouth))
    has_ball = state.square[state.runner] == state.ball  # a run that another manager began
    return nearest_legal(
        state, tables, towards_goal(tables, side, state.ball, state.points) if has_ball else state.ball
    )


@compiled
def choose(state: State, tables: Tables, weights: Weights, sketch: Sketch, tactic: int) -> int:
    """The tactic that is played, with its move in the sketch."""
    wanted, other = 0, tactic
    while other != PLAIN:
        wanted |= 1 << other
        other = INSTEAD[other]
    survey(state, tables, weights, sketch, 1 << tactic, 0)
    if not applies(sketch, tactic) and state.phase != AIM:
        survey(state, tables, weights, sketch, wanted & ~(1 << tactic), 0)
    return stand_in(sketch, tactic)


@compiled
def make_play(match: State, tables: Tables, weights: Weights, tactic: int, play: Play) -> None:
    play.state = match
    state, sketch = play.state, on_stack(SKETCH)
    play.count, play.moved, play.is_over = 0, 0, False
    if not has_choice(state, tables):
        add(play, plain_action(state, tables, weights, sketch))
        return
    tactic = choose(state, tables, weights, sketch, tactic)
    if state.phase == DECLARE and tactic != PLAIN:
        add(play, tables.squares + (SHOOT if tactic == SHOOT_NOW else ONE))
    elif state.phase == HEADER and tactic != PLAIN:
        add(play, tables.squares + HEAD)
    elif state.phase == DECLARE or state.phase == HEADER:
        add(play, plain_action(state, tables, weights, sketch))
    elif state.phase == AIM:
        add(play, in_frame(tables, state.to_move, sketch.square[tactic]))
    elif KICKS >> tactic & 1:
        add(play, tables.squares + KICK)
    else:
        runs = state.phase == SELECT
        if CARRIES >> tactic & 1 and is_empty(state, state.ball):
            run(tables, play, sketch, GO_FOR_THE_BALL)
        if tactic != PLAIN:
            run(tables, play, sketch, tactic)
        if runs:
            spend_the_rest(tables, weights, play, sketch, FURTHER_ERRANDS if tactic < KEEP_SHAPE else 0)
        else:
            finish_free_moves(tables, weights, play, sketch, tactic != PLAIN)


@compiled
def plan_tactic(state: State, tables: Tables, tactic: int, actions: Array) -> int:
    """Write the actions that the tactic plays, up to the next roll or the end of the turn, and count them.

    The state is left as it is. There is at least one action, unless the match is over, and at most `LONGEST_PLAY`.
    """
    if state.phase == OVER:
        return 0
    play = on_stack(PLAY)
    make_play(state, tables, WEIGHTS[0], tactic, play)
    for index in range(play.count):
        actions[index] = play.actions[index]
    return play.count
