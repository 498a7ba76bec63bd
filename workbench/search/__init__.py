"""The search tree and its policy."""
