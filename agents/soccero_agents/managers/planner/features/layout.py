"""The number of each feature, which is its row in the value network's first layer."""

from soccero_gym.toolkit import SQUARE_MASK

RANGE = 12  # of two dice
SPAN = 2 * RANGE + 1  # of the window around the ball
SQUARES = SQUARE_MASK + 1  # more than any board has
ATTACK, DEFENCE = 0, 1  # the two teams

# What the ball is doing. A mode is one of these situations, and whether the attack is to move.
MAY_CARRY, HELD, LOOSE, RESTART = range(4)
MODES = 8

# First come the facts about the whole position, once for every mode.
SHOT_AT = 1  # fact 0 is always 1
BLOCKS_AT = SHOT_AT + 6
MAPS_AT = BLOCKS_AT + 6
DANGER_AT = MAPS_AT + 13
PASSES_AT = DANGER_AT + 9
RECEIVERS_AT = PASSES_AT + 10
TACKLE_AT = RECEIVERS_AT + 7
NEAREST_AT = TACKLE_AT + 8
CLOCK_AT = NEAREST_AT + 2 * (RANGE + 2)
HALF_ENDS_AT = CLOCK_AT + 5
POSSESSION_ENDS_AT = HALF_ENDS_AT + 9
RESTART_AT = POSSESSION_ENDS_AT + 6
PHASE_AT = RESTART_AT + 9
FLAGS_AT = PHASE_AT + 10
COUNTER_AT = FLAGS_AT + 6
CUTS_AT = COUNTER_AT + 3
FACTS = CUTS_AT + 6

# Then a window around the ball for each team, and then planes with a feature for each square of the board.
AROUND_AT = MODES * FACTS
PLANES_AT = AROUND_AT + 2 * SPAN * SPAN

# Of the planes in pairs, the second is for the defence, or for when the attack is to move.
PLAYERS, KEEPERS, BALL, PASS = 0, 2, 4, 6
BALL_TO_CARRY, BALL_TO_WIN, MARKED_PASS, PLANES = range(8, 12)

MAX_ROWS = PLANES_AT + PLANES * SQUARES
