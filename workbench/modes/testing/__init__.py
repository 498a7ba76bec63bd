"""Tests a mode: fixes the cases of its trial, and then confirms or rejects it."""
