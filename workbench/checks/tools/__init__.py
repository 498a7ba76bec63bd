"""Finds and checks tool calls."""
