"""One module for each pane or view."""
