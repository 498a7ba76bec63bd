import pytest


@pytest.fixture(autouse=True)
def no_encoder(spelling_for_topics):
    """No test of groups needs the sentence encoder."""


@pytest.fixture
def confirmed(cli):
    """The rules of a session's confirmed modes that say where it fails."""
    return lambda *given: [
        mode["rule"] for mode in cli.json("modes", *given) if mode["status"] == "confirmed" and mode["side"] != "reply"
    ]
