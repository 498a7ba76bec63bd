"""Listing modes, and a person's changes to them."""
