"""Reads episodes: a module for each shape of message, and one that makes cases of a table's rows."""
