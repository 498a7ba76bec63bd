"""Reads the values in a row: paths to nested fields, numbers as they are written, and cells that hold JSON."""
