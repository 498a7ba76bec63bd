"""Checks Python and SQL."""
