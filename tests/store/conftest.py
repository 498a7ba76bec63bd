import pytest

from workbench.store.file import Store


@pytest.fixture
def path(tmp_path):
    """A new session, in a folder of its own."""
    (tmp_path / "folder").mkdir()
    with Store.create(tmp_path / "folder" / "s.db") as store:
        return store.path
