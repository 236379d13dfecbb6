"""Putting the sides' names into text that speaks of home and away."""

import re
from collections.abc import Sequence

from soccero_gym.render.words import SIDES, capital

YOU = "You"  # the name of a person who plays a manager and gave none
LONGEST = 24  # characters of a name in a sentence

_MENTION = re.compile(
    r"\b(?:the (?P<keepers>home|away)(?= keeper)"
    r"|(?<!square )(?<!squares )(?P<side>home|away)\b(?P<shirt>(?= \d+\b(?![%-])))?)",
    re.IGNORECASE,
)


def named(text: str, names: Sequence[str]) -> str:
    """Turns "home 7" into "Ann's 7", and "away wins" into "easy wins". The text must hold no user's words yet."""

    def rename(mention: re.Match[str]) -> str:
        end = (mention["keepers"] or mention["side"]).lower()
        name, owns = names[SIDES.index(end)].strip(), mention["keepers"] or mention["shirt"] is not None
        if names[0] == names[1] or name.lower() in ("", end):
            return mention[0]
        if name == YOU:
            words = "your" if owns else "your side"
            return capital(words) if mention[0][0].isupper() else words
        name = name if len(name) <= LONGEST else f"{name[: LONGEST - 1]}…"
        return name.replace(": ", ":\N{NO-BREAK SPACE}") + ("'s" if owns else "")  # the banner parts a remark at ": "

    return _MENTION.sub(rename, text)
