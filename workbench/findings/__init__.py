"""What a session has found: its populations, their modes and trials, its signs and its map of boxes."""
