"""Checks an answer that is picked from a set: options, labels, yes or no."""
