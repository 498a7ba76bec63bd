"""Finds the part of a reply that is its answer."""
