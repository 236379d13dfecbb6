"""The look-ahead's tuned constants. Most decide which runs are tried, and none changes what a position is worth.

They are compiled in and shared by all planners, so a change alters the play of the frozen champions.
docs/planner.md says how to measure one. Unless a comment says otherwise, a constant is in stakes: one stake is what a
goal is worth, given the score and the clock.
"""

# The next 27 were found together, by a search for the best turns in the least time.

# Weights of the terms in a square's promise to the holder. Its danger has the weight 1.
CARRY_GRADIENT = 0.85  # a factor on the gradient's gain for the ball standing there
CARRY_SHOT = 0.053  # for the chance of scoring from there
CARRY_RISK = 0.032  # against the chance of a tackle there
HOLDERS_JITTER = 0.019  # the most that is added at random

# The same for another attacker. The gradient's gain for him standing there has the weight 1.
PASS_GRADIENT = 1.7  # a factor on the gradient's gain for a pass to it
PASS_SHOT = 0.023  # for the chance of scoring after that pass
PASS_THREAT = 0.175  # for his threat after that pass, which the next two lower
MARKED = 0.24  # the share of the threat that a certain tackle takes away
OTHER_PASSES = 0.31  # the share of the present receivers' threat that is taken off
WAITING_THREAT = 0.019  # for his threat, whether or not a pass can reach him
JITTER = 0.0024  # the most that is added at random, for defenders too

# The same for a defender.
SHOT_LANE = 0.38  # for the share of the shot that he would block
PASS_LANE_SHOT = 0.026  # for the shot of a receiver whom he would cut off
PASS_LANE_THREAT = 0.13  # for that receiver's threat
GUARD = 0.019  # for the danger of the square, if the holder can reach it
IN_THE_WAY = 0.056  # for the threat that the holder would gain there, a step

# Who gets the next try.
CARRY_PRICE = 0.0015  # taken from a promise for each step with the ball
STEP_PRICE = 0.0026  # and for each step without it
OWN_SQUARE = 0.63  # the share of his present square's promise that a runner gives up
CROWDING = 0.014  # what a try takes from his later bids, divided by the search width
STALE = 0.03  # the gain after which the squares are surveyed anew

# How many tries a stage gets, for each unit of search width.
FIRST_CARRIES = 3.6  # carries, as the turn's first run
FURTHER_CARRIES = 1.6  # after a carry
LATER_CARRIES = 1.2  # after other runs
FIRST_RUNS = 2.25  # runs without the ball, as the turn's first
LATER_RUNS = 0.7  # after other runs
DEFENDING = 2.2  # a factor on the last two, while the other side holds the ball

# The rest were set one at a time.

# Which stages are searched further.
LEAST_GAIN = 0.006  # the least gain for each extra point over a cheaper stage, divided by the search width
MOST_GAIN = 0.0056  # the most that a dearer stage may gain for each extra point, times the search width
STAGE_BLOCK_BONUS = 0.07  # for each unit of scoring chance that the unspent points could block

# What a roll is worth before it is made.
POINT = 0.001  # for each point left after the first run
ROLL_BLOCK_BONUS = 0.6  # for each unit of scoring chance that those points could block
LONGEST_RUN = 10  # in points: the longest first run that is tried
EVERY_ROLL_WIDTH = 12  # the search width from which a kick is tried with every roll
LEAST_SHOT = 0.06  # a lesser chance of scoring is not looked into
UNPLANNED = 0.04  # what ONE is taken to lose against TWO, if neither is looked into

# The second look.
REPLY_MARGIN = 0.06  # a plan further behind the best is not looked at
REPLY_WIDTH = 10  # the search width of the opponent's reply
REPLY_POINTS = 9  # the most that it spends: with more, the search passes over the replies of low rolls
REPLY_TRUST = 0.8  # the share of what it finds that counts: about the slope of later returns on it

# The policy's prior. An option a tolerance behind the best has 1 / 2 ** PRIOR_SLOPE of its odds.
PRIOR_SLOPE = 3
TOLERANCE = 0.002
DECLARING_TOLERANCE = 0.02
