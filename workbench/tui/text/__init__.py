"""Turns records into styled lines."""
