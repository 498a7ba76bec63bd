"""The widgets that the panes share."""
