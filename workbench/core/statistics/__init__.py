"""Rates, intervals and tests, with groups of like cases allowed for."""
