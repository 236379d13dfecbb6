"""The game in words, for people and language models: a notation, the position, and the rules in force."""

from soccero_gym.text.description import describe
from soccero_gym.text.notation import parse, spell, square_name
from soccero_gym.text.rulebook import explain_rules

__all__ = ["describe", "explain_rules", "parse", "spell", "square_name"]
