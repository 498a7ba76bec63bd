"""Taking in a log: how it is read, its import, and its reading afterwards."""
