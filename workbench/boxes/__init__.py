"""Prompts as boxes: the centre is the topic and the size is the scope."""
