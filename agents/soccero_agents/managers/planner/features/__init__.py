"""From a position to sparse features. `describing.describe` is the way in.

Saved weights were trained on exactly these numbers, so all of this folder is frozen with the saved format.
"""
