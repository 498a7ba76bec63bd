"""The scores that a file gives its own replies, and tables of earlier models' scores."""
