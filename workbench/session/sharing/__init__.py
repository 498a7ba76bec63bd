"""What leaves a session: exports, copies and recipes, with private text masked."""
