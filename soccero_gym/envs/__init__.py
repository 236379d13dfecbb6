"""Observations, rewards, and the environments for one match and for many."""
