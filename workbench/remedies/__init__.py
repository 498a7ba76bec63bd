"""Changes to the target that may cure a mode: what to try, how each is asked, and how they are raced and judged."""
