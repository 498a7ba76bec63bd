import pytest

from workbench.findings.populations import data
from workbench.modes import lexical


@pytest.fixture(autouse=True)
def no_encoder(monkeypatch):
    """Made-up words mean nothing to the sentence encoder, so their spelling stands in for it."""
    monkeypatch.setattr(data, "embed", lambda store, texts: lexical.vectors(texts))


@pytest.fixture
def imported(cli, write):
    """Imports rows into a session of this name, and gives its file's name."""

    def imported(name, rows, *flags):
        cli("import", f"{name}.db", write(f"{name}.jsonl", rows), *flags)
        return f"{name}.db"

    return imported


@pytest.fixture
def confirmed(cli):
    """The rules of a session's confirmed modes."""
    return lambda *given: [mode["rule"] for mode in cli.json("modes", *given) if mode["status"] == "confirmed"]
