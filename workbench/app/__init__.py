"""One function for each thing that a user does. The command line, the terminal app and `api.py` only call these.

An action that starts work takes a frozen request, and gives a frozen result. One that reads or edits an open session
takes its `OpenSession`. None prints: what it has to say on the way goes out as `core.events`.
"""
