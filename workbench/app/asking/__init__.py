"""The actions that put cases to a target."""
