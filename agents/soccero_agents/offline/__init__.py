"""Matches recorded for offline learning, as Minari data sets."""
