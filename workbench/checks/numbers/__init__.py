"""Checks numbers, maths and dates."""
