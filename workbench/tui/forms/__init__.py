"""Builds the dialogs that several views open, as messages. A function that takes the session runs in a thread."""
