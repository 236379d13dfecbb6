"""Measuring managers on the scenarios: success rates, a short training, and the exact optimum."""
