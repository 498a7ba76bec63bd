"""One module for each command: it parses its options into a request, calls `app/`, and prints the result.

A module that also names its `request` and its `action` can be offered as a form in the terminal app: see `forms.py`.
"""
