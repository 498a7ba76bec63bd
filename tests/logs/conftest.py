import json

import pytest

from workbench.logs.data import Given, checked, read_recorded
from workbench.logs.mapping.mapping import Mapping


class Read:
    """A log as `import` reads it, with no session."""

    def __init__(self, data):
        self.data, self.mapping, self.grading = data, data.reading.mapping, data.reading.grading
        self.results = checked(data, 10_000)
        self.verdicts = [each.verdict for each in self.results]
        self.passed = self.verdicts.count("pass")


@pytest.fixture
def read_log(write):
    """Reads a list of rows, or one JSON document, with the roles that the keywords give."""

    def read(content, model=None, **roles):
        path = write("log.jsonl", content) if isinstance(content, list) else write("log.json", json.dumps(content))
        return Read(read_recorded(path, Given(Mapping(**roles), model=model)))

    return read
