"""The terminal app."""

import os

# A frame waits for Textual's next tick, and the app draws only when something has changed.
os.environ.setdefault("TEXTUAL_FPS", "200")
