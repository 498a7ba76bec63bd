"""Finds the topics in which a data set fails, from its prompts as vectors."""
