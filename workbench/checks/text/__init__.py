"""Checks free text, lists, formats and JSON."""
