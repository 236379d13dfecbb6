"""Advice that a person can follow: whole plans, in football words and figures."""
