"""Frozen records, settings, errors, statistics and visible text."""
