"""Finds the cases that are not independent of each other, and keeps them together in every split."""
