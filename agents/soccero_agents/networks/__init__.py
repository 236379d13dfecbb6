"""Trained managers: what their networks see, how they decide, and how they are stored. Needs no torch."""
