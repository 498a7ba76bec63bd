"""What changed between two sessions, or between two runs of one. Nothing here changes a file or calls a model."""
