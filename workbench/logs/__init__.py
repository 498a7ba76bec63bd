"""Reads data sets and logs: a file's rows, what their fields mean, and the cases that they make."""
