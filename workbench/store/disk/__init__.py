"""The session as a file on a disk: connecting to it, locking it, checking it and keeping it private."""
