"""Families: prompt templates with parameter ranges and code for the answer."""
