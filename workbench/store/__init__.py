"""The session file. All SQL lives here."""
