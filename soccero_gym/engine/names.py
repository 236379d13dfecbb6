"""The engine's numbers and their names."""

MAX_SQUARES = 2040
SQUARE_MASK = 2047
MAX_TEAM = 16  # a player's number is MAX_TEAM * side + shirt
MAX_FACES = 144  # more than one move can roll, a whole shoot-out included
WORD_BITS = 32
MAX_WORDS = 64  # enough for a set of MAX_SQUARES squares and the buttons

HOME, AWAY = 0, 1
NOBODY = -1  # in place of a player or a side
NOWHERE = -1  # in place of a square
TAKEN_OFF, SENT_OFF = -1, -2  # in place of a player's square

PHASES = ("declare", "select", "run", "aim", "header", "spot", "taker", "lift", "place", "over")
DECLARE, SELECT, RUN, AIM, HEADER, SPOT, TAKER, LIFT, PLACE, OVER = range(10)
# These phases need no decision. They are passed through within a move, and never seen after it.
TURN_OVER, SPOT_KNOWN, FREE_MOVES, READY = range(10, 14)

RESTARTS = (None, "kick_off", "start_kick", "goal_kick", "corner", "throw_in", "direct", "indirect", "penalty")
OPEN_PLAY, KICK_OFF, START_KICK, GOAL_KICK, CORNER, THROW_IN, DIRECT, INDIRECT, PENALTY = range(9)

# A button's action is the number of squares plus its index here.
BUTTONS = ("ONE", "TWO", "SHOOT", "HANDS", "KICK", "LEAVE", "HEAD", "DONE")
ONE, TWO, SHOOT, HANDS, KICK, LEAVE, HEAD, DONE = range(8)

# What the points were rolled for.
ROLLS = (None, "one_die", "two_dice", "shot", "header", "throw")
NOT_ROLLED, ONE_DIE, TWO_DICE, ANNOUNCED_SHOT, HEADED_BALL, THROWN_BALL = range(6)

# Zones, as bit flags, seen by one side. A box is what a penalty clears: the penalty area, the arc
# and every row from the mark to the goal line.
ZONES = 10
BORDER, OWN_GOAL, FAR_GOAL, OWN_GOAL_AREA, FAR_GOAL_AREA = (1 << bit for bit in range(5))
OWN_PENALTY_AREA, FAR_PENALTY_AREA, OWN_BOX, FAR_BOX, SHOOTING_RANGE = (1 << bit for bit in range(5, ZONES))

# A referee's ruling on equal dice in a tackle is one call and one card.
CALLS = (
    "play_on",
    "direct_attack",
    "indirect_attack",
    "direct_defence",
    "indirect_defence",
    "offsides",
    "red_review",
    "penalty_review",
)
PLAY_ON, DIRECT_ATTACK, INDIRECT_ATTACK, DIRECT_DEFENCE, INDIRECT_DEFENCE = range(5)
OFFSIDES, RED_REVIEW, PENALTY_REVIEW = range(5, 8)
CARDS = (None, "yellow_tackler", "red_tackler", "yellow_holder", "red_holder")
NO_CARD, YELLOW_TACKLER, RED_TACKLER, YELLOW_HOLDER, RED_HOLDER = range(5)
