"""Says what a mode is: its title, its error, its symptoms and its examples."""
