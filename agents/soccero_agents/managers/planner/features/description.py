"""Describing a position to the value network: who stands where, what the ball can do, and the clock."""

from typing import Annotated

from soccero_agents.managers.common.odds import one_die, two_dice
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.blocks import BLOCKS, SMALL_SHOT, Blocks, add_blocks, find_blocks
from soccero_agents.managers.planner.features.danger import CHART, Chart, add_counter, add_danger
from soccero_agents.managers.planner.features.geometry import Geometry
from soccero_agents.managers.planner.features.layout import ATTACK, DEFENCE, LOOSE, RANGE
from soccero_agents.managers.planner.features.passes import (
    PASSES,
    Passes,
    add_cuts,
    add_passes,
    add_receivers,
    find_passes,
)
from soccero_agents.managers.planner.features.players import NO_TACKLE, add_ball, add_tacklers, add_team
from soccero_agents.managers.planner.features.progress import add_clock, add_phase
from soccero_agents.managers.planner.features.shot_maps import SHOT_MAPS, ShotMaps, add_shot_maps
from soccero_agents.managers.planner.features.shots import SHOT, Shot, add_shot
from soccero_agents.managers.planner.features.sparse import FEATURES, Features, add_fact, start_features
from soccero_agents.managers.planner.features.view import VIEW, View, take_view
from soccero_gym.compiling import Float, Int64, compiled
from soccero_gym.toolkit import State, Tables


class Description:
    """The features of one position, and what was worked out on the way to them."""

    features: Annotated[Features, FEATURES]
    attack_view: Annotated[View, VIEW]
    shot: Annotated[Shot, SHOT]
    shot_maps: Annotated[ShotMaps, SHOT_MAPS]
    passes: Annotated[Passes, PASSES]
    chart: Annotated[Chart, CHART]  # of the end that the attack plays towards
    counter_chart: Annotated[Chart, CHART]  # of the other end, if the ball may be lost near it
    blocks: Annotated[Blocks, BLOCKS]  # if the defence is to move, and faces a shot
    tackle_gap: Int64  # from the nearest tackler to the holder, or NO_TACKLE
    pass_threat: Float  # of the best receiver, on average over the dice


DESCRIPTION = padded_dtype(Description)


@compiled
def describe(state: State, tables: Tables, geometry: Geometry, out: Description) -> None:
    """For an unfinished match. Points that have been rolled are not described."""
    view = out.attack_view
    features = out.features
    take_view(state, tables, geometry, view)
    start_features(2 * view.situation + view.moving, features)
    add_fact(0, features)
    add_shot(state, tables, geometry, view, out.shot, features)

    attack_gap = add_team(state, tables, view, ATTACK, features)
    defence_gap = add_team(state, tables, view, DEFENCE, features)
    add_ball(tables, view, out.shot, attack_gap, defence_gap, features)
    out.tackle_gap = add_tacklers(tables, view, features) if view.situation < LOOSE else NO_TACKLE
    if view.situation != LOOSE and not view.moving and out.shot.ground_chance > SMALL_SHOT:
        find_blocks(tables, geometry, view, out.shot, RANGE, out.blocks)
        add_blocks(out.blocks, out.tackle_gap, features)

    add_shot_maps(tables, geometry, view, out.shot_maps, features)
    risk_of_loss = two_dice(defence_gap) if view.situation == LOOSE else one_die(out.tackle_gap)
    add_counter(tables, geometry, view, risk_of_loss, out.counter_chart, features)
    add_danger(tables, geometry, view, out.chart, features)

    find_passes(tables, view, out.shot_maps, out.chart, out.passes)
    add_passes(tables, view, out.passes, features)
    if not view.moving:
        add_cuts(view, out.passes, features)
    out.pass_threat = add_receivers(view, out.chart, out.passes, features)

    add_clock(state, tables, view, features)
    add_phase(state, tables, view, features)
