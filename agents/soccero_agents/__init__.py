"""Soccero managers, and what trains and judges them."""
