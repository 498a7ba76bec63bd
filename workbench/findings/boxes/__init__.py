"""A session's map of boxes: making it, reading it, and acting on it."""
