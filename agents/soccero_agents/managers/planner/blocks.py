"""How far the defence can cut a shot down with its points: greedily, the most routes closed for each step run."""

from soccero_agents.managers.planner.bag import add_facts
from soccero_agents.managers.planner.layout import BLOCKS_AT, DEFENCE, RANGE
from soccero_agents.managers.planner.records import MAX_BLOCKS, MAX_HEIGHT, MAX_WAYSIDE, Desk, Judge
from soccero_agents.managers.planner.shadows import DIAGONAL_FIRST, DIAGONAL_LAST, along_route, reaches
from soccero_agents.managers.planner.shots import ground_chance, in_line_with, open_goal, rows_to_goal, shadow_on_goal
from soccero_agents.managers.planner.view import AWAY_FROM_PLAY, board_square
from soccero_gym.compiling import compiled
from soccero_gym.compiling.bits import count_bits, lowest_bit
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.toolkit import FAR_GOAL_AREA, MAX_TEAM, Tables, in_zone

# A set of routes is one word: the goal squares of the one kind of route, and above them those of the other.
HALF = 32
SMALL_SHOT = 0.04  # a lesser chance is not worth blocking
RUN_UP = 2  # steps added to every run, which favours one long run over two short ones
TACKLE_LOST = 21 / 36


@compiled
def routes_over(tables: Tables, judge: Judge, desk: Desk, x: int, y: int) -> int:
    first = shadow_on_goal(tables, judge, desk, DIAGONAL_FIRST, x, y) & desk.goal_routes[DIAGONAL_FIRST]
    return first | (shadow_on_goal(tables, judge, desk, DIAGONAL_LAST, x, y) & desk.goal_routes[DIAGONAL_LAST]) << HALF


@compiled
def weigh_routes(routes: int, straight: int) -> int:
    return count_bits(routes) + count_bits(routes & straight)


@compiled
def chance_by(tables: Tables, desk: Desk, routes: int) -> float:
    return ground_chance(tables, desk, routes & ((1 << HALF) - 1), routes >> HALF)


@compiled
def list_defenders(tables: Tables, judge: Judge, desk: Desk) -> None:
    """Where they stand, and the routes that each alone is closing."""
    once, twice = 0, 0
    for y in range(desk.ball_y - 1, tables.height):
        desk.defended[y & (MAX_HEIGHT - 1)] = 0
    for team in range(2):
        for shirt in range(tables.players):
            x, y = desk.x[team, shirt], desk.y[team, shirt]
            desk.closes[shirt] = routes_over(tables, judge, desk, x, y) if y >= desk.ball_y else 0
            once, twice = once | desk.closes[shirt], twice | (once & desk.closes[shirt])
            if team == DEFENCE and x >= 0:
                desk.defended[y & (MAX_HEIGHT - 1)] |= 1 << int(x)
    for shirt in range(MAX_TEAM):
        desk.closes[shirt] &= ~twice
        desk.idle[0, 0, shirt], desk.idle[1, 0, shirt] = desk.x[DEFENCE, shirt], desk.y[DEFENCE, shirt]


@compiled
def list_wayside(tables: Tables, judge: Judge, desk: Desk, routes: int) -> int:
    """The squares on the routes, each with all the routes over it. Returns how many there are."""
    rows, count = rows_to_goal(tables, desk), 0
    for row in range(rows):
        desk.listed[row] = 0
    while routes:
        route, dx, routes = lowest_bit(routes) // HALF, lowest_bit(routes) % HALF - RANGE, routes & (routes - 1)
        for steps in range(1, max(abs(dx), rows)):
            across, up = along_route(route, dx, rows, steps)
            x, y = desk.ball_x + across, desk.ball_y + up
            if (desk.listed[up & 15] >> x) & 1 == 0 and count < MAX_WAYSIDE:
                desk.listed[up & 15] |= 1 << x
                desk.wayside[count, 0], desk.wayside[count, 1] = x, y
                desk.wayside[count, 2] = routes_over(tables, judge, desk, x, y)
                count += 1
    return count


@compiled
def defenders_beside(desk: Desk, x: int, y: int) -> int:
    above, below = desk.defended[(y + 1) & (MAX_HEIGHT - 1)], desk.defended[(y - 1) & (MAX_HEIGHT - 1)]
    return count_bits((desk.defended[y & (MAX_HEIGHT - 1)] >> (x - 1)) & 5) + ((above >> x) & 1) + ((below >> x) & 1)


@compiled
def best_block(tables: Tables, desk: Desk, routes: int, squares: int, points: int) -> tuple[int, int]:
    """The shirt and the wayside square, or -1 twice. Whoever stands in the runner's way is overlooked."""
    straight = in_line_with(rows_to_goal(tables, desk)) * (1 + (1 << HALF))
    best_gain, best_cost, runner, place = 0, 1, -1, -1
    for index in range(squares):
        x, y, over = desk.wayside[index, 0], desk.wayside[index, 1], desk.wayside[index, 2]
        most, nearest = weigh_routes(routes & over, straight), least_gap(desk.idle[0], desk.idle[1], 0, x, y, False)
        if most * best_cost <= best_gain * (nearest + RUN_UP) or nearest > points:
            continue
        neighbours = defenders_beside(desk, x, y)
        keeper_only = in_zone(tables, desk.attacker, board_square(tables, desk, x, y), FAR_GOAL_AREA)
        for shirt in range(1 if keeper_only else tables.players):
            dx, dy = abs(desk.idle[0, 0, shirt] - x), abs(desk.idle[1, 0, shirt] - y)
            gain, gap = most - weigh_routes(desk.closes[shirt] & ~over, straight), max(dx, dy)
            allowed = (gap <= points) & (neighbours == (1 if dx + dy == 1 else 0))
            if allowed & (gain * best_cost > best_gain * (gap + RUN_UP)):
                best_gain, best_cost, runner, place = gain, gap + RUN_UP, shirt, index
    return runner, place


@compiled
def find_blocks(tables: Tables, judge: Judge, desk: Desk, points: int) -> None:
    """For a described position with a shot: note the runs, and the chance that is left for each number of points."""
    routes = open_goal(tables, desk, DIAGONAL_FIRST) | open_goal(tables, desk, DIAGONAL_LAST) << HALF
    list_defenders(tables, judge, desk)
    squares, spent, desk.blocks = list_wayside(tables, judge, desk, routes), 0, 0
    for cost in range(RANGE + 1):
        desk.shot_left[cost] = desk.ground_shot
    while routes and desk.blocks < MAX_BLOCKS:
        shirt, place = best_block(tables, desk, routes, squares, points - spent)
        if shirt < 0:
            return
        x, y, from_x, from_y = (
            desk.wayside[place, 0],
            desk.wayside[place, 1],
            desk.idle[0, 0, shirt],
            desk.idle[1, 0, shirt],
        )
        routes = (routes | desk.closes[shirt]) & ~desk.wayside[place, 2]
        spent += max(abs(x - from_x), abs(y - from_y))
        desk.defended[from_y & (MAX_HEIGHT - 1)] &= ~(1 << int(from_x))
        desk.defended[y & (MAX_HEIGHT - 1)] |= 1 << x
        desk.idle[0, 0, shirt] = AWAY_FROM_PLAY
        desk.blockers[desk.blocks], desk.block_squares[desk.blocks] = shirt, board_square(tables, desk, x, y)
        desk.blocks += 1
        left = chance_by(tables, desk, routes)
        for cost in range(spent, RANGE + 1):
            desk.shot_left[cost] = min(desk.shot_left[cost], left)


@compiled
def add_blocks(tables: Tables, judge: Judge, desk: Desk) -> None:
    """What is left of the shot after two dice of blocks, and after one die of blocks or a tackle."""
    find_blocks(tables, judge, desk, RANGE)
    one_die, two_dice, left = 0.0, 0.0, desk.shot_left
    for points in range(1, 7):
        one_die += min(left[points], TACKLE_LOST * left[0] if points >= desk.tackle_gap else 1.0) / 6
    for points in range(2, RANGE + 1):
        two_dice += (reaches(points) - reaches(points + 1)) * left[points]
    least = min(one_die, two_dice)
    add_facts(desk, BLOCKS_AT, (2 * one_die, 2 * two_dice, 3 * least, left[3], left[RANGE], desk.blocks / 3))
