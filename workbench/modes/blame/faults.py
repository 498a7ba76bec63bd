"""The ways in which a failure can be someone's fault, each with its reason and the step that would mend it."""

from enum import StrEnum
from typing import Literal, NamedTuple

Blame = Literal["model", "test", "grader", "setup"]


class Fault(StrEnum):
    """A session stores these values."""

    UNEXAMINED = ""
    MODEL = "model"
    UNCHECKED = "unchecked"
    CALL_FAILED = "call failed"
    EMPTY = "empty"
    CUT_OFF = "cut off"
    TOO_STRICT = "too strict"
    NOT_OFFERED = "not offered"
    NOT_RETRIEVED = "not retrieved"
    SUSPECT = "suspect"

    @property
    def blame(self) -> Blame:
        return _ACCOUNTS[self].blame

    @property
    def reason(self) -> str:
        return _ACCOUNTS[self].reason

    @property
    def step(self) -> str:
        return _ACCOUNTS[self].step

    @property
    def is_curable(self) -> bool:
        """Whether a change to the target could cure it. Its token limit is among its settings."""
        return self.blame == "model" or self is Fault.CUT_OFF


class _Account(NamedTuple):
    blame: Blame
    reason: str
    step: str


_ACCOUNTS = {
    Fault.UNEXAMINED: _Account("model", "No other cause has been looked for.", "`modes --again` looks."),
    Fault.MODEL: _Account(
        "model",
        "Nothing in most of its failures points to the test, the grader or the setup.",
        "Change the prompt or the model.",
    ),
    Fault.UNCHECKED: _Account(
        "model",
        "That is if the log's verdicts are right: it has no references to check its grader by.",
        "Read a few of these replies. If they are wrong, change the prompt or the model.",
    ),
    Fault.CALL_FAILED: _Account(
        "setup", "An error or a limit ended these calls.", "Mend that, and ask those cases again."
    ),
    Fault.EMPTY: _Account(
        "setup", "No text came back.", "Check that the replies were saved, and that reasoning left tokens for them."
    ),
    Fault.CUT_OFF: _Account("setup", "The replies stop before their answer.", "Raise the token limit, and ask again."),
    Fault.TOO_STRICT: _Account(
        "grader",
        "A more lenient comparison with the reference passes these replies.",
        "Read a few, and if they are right, loosen the grader.",
    ),
    Fault.NOT_OFFERED: _Account(
        "test",
        "The right answer is not among those that the prompt offers.",
        "Add the missing ones to the prompt, or correct the references.",
    ),
    Fault.SUSPECT: _Account(
        "test",
        "The audit finds that these references are likely wrong.",
        "`audit` lists them, and `correct` mends them.",
    ),
    Fault.NOT_RETRIEVED: _Account(
        "setup",
        "The text that the model was given does not hold the answer.",
        "Improve the retrieval, or check that its sources have the answer.",
    ),
}
