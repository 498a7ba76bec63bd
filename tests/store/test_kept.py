"""The typed values that a session keeps whole."""

from workbench.store import kept
from workbench.store.slots import Analysis, Setting


def test_redaction_is_told_of_every_kept_value():
    declared = {id(each) for each in vars(kept).values() if isinstance(each, Setting | Analysis)}
    assert declared and declared <= set(map(id, (*kept.SETTINGS, *kept.ANALYSES)))
