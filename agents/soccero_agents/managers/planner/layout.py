"""Which row of the judge's table stands for what. Frozen with the saved format."""

from soccero_gym.compiling.vectors import LANES

RANGE = 12  # of two dice
SPAN = 2 * RANGE + 1  # of the window around the ball
ATTACK, DEFENCE = 0, 1

# Facts about the position. Each has a row for every mode: what the ball is doing, and whether the attack is to move.
MAY_CARRY, HELD, LOOSE, RESTART = range(4)
MODES = 8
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

# The later layers come first in the table, once for each side to move: a row an input, and one for the bias.
UPPER_AT = 0
OUTPUTS = 3  # the goal difference to come, the goals to come, and the drift of a lead towards a result
OUTPUTS_AT = UPPER_AT + 2 * (LANES + 1)
FACTS_AT = OUTPUTS_AT + 2 * OUTPUTS
AROUND_AT = FACTS_AT + MODES * FACTS  # a window around the ball for each team
PLANES_AT = AROUND_AT + 2 * SPAN * SPAN  # a row for each square

# Of the planes in pairs, the second is for the defence, or for when the attack is to move.
PLAYERS, KEEPERS, BALL, PASS = 0, 2, 4, 6
BALL_TO_CARRY, BALL_TO_WIN, MARKED_PASS, PLANES = range(8, 12)
