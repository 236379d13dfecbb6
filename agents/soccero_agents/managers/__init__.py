"""All that plays: the scripted ladder, the trained designs and the champions. Needs no torch."""
