"""Where each setting comes from, by the tags of docs/rules.md."""

TAGS = {
    "P": "printed rules",
    "PH": "printed rules, with house rulings",
    "SH": "Soccer Blast, with house rulings",
    "H": "house ruling",
}

SOURCES = {
    **dict.fromkeys(("intercept", "more_goals", "air", "headers", "deflection", "start_kick"), "P"),
    **dict.fromkeys(("set_pieces", "offside"), "PH"),
    **dict.fromkeys(("referee", "goal_review", "penalty_chart", "shootout"), "SH"),
    **dict.fromkeys(("fouls", "chart", "turns_per_half", "possession_turns", "carry_turns"), "H"),
    **dict.fromkeys(("max_headers", "max_free_moves"), "H"),
}
