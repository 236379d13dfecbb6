"""The words of the set-up dialog: what each choice in it means."""

OWN_REFEREE = "as in the rules"

MANAGERS = {  # its strength and its play; the weakest first
    "random": ("plays at random", "Makes any legal move, and almost never scores."),
    "beginner": ("very weak", "Jogs to the ball and pokes it forwards. A good first opponent."),
    "novice": ("weak", "Passes, shoots from an angle, and goes for the ball anywhere."),
    "amateur": ("modest", "Also dribbles, but moves only one player a turn."),
    "easy": ("fair", "Runs at the ball, carries it at the goal, and shoots."),
    "medium": ("good", "Looks for a sight of goal, tackles from afar, and blocks."),
    "hard": ("strong", "Weighs every run, kick and tackle against the dice."),
    "staller": ("strong, wastes time", "Plays as hard does until it leads, and then only keeps the ball."),
    "champion": ("strongest", "Trained by playing itself. It beats all the others."),
}
RULES = {
    "basic": "Run, pass, tackle and shoot. The one to learn with.",
    "extended": "Adds high balls, headers, fouls, a diving keeper and set pieces.",
    "five_a_side": "The basic rules on a small board, for a quick match.",
}
SWITCHES = {
    "offside": ("Offside", "A pass to a player behind the defence is whistled."),
    "intercept": ("Keeper dives", "He also covers the squares beside him."),
    "more_goals": ("More goals", "The keeper saves less often."),
    "air": ("High balls", "A kick on a double flies over players."),
    "headers": ("Headers", "A high ball can be headed on."),
    "deflection": ("Deflections", "Play it out off an opponent on the line."),
    "fouls": ("Fouls", "Equal dice in a tackle are a foul."),
    "set_pieces": ("Set pieces", "Both sides move players before a restart."),
    "start_kick": ("Keeper's kicks", "He may pick the ball up and kick it out."),
    "goal_review": ("Goal review", "A video review may rule a goal out."),
    "penalty_chart": ("Penalty chart", "Dice alone settle a penalty."),
    "shootout": ("Shoot-out", "Penalties settle a draw."),
}
REFEREES = {
    OWN_REFEREE: "A referee's card decides equal dice in a tackle. The shipped rules have none.",
    "none": "No card is read after equal dice in a tackle.",
    "neutral": "Gives the attack about half of the calls on equal dice in a tackle.",
    "strict": "Never lets play go on after equal dice in a tackle, and books most tacklers.",
    "lenient": "Mostly lets play go on after equal dice in a tackle.",
    "home_leaning": "Favours the home side after equal dice in a tackle.",
}
