from pathlib import Path

import pytest

from workbench.core.errors import WorkbenchError
from workbench.store import locks


@pytest.mark.slow
def test_a_second_worker_is_refused_by_any_name_of_the_file(cli, path, server, data, tmp_path):
    link = tmp_path / "link.db"
    link.symlink_to(path)
    with locks.as_worker(path):
        assert cli.json("status", link)["state"] == "running"
        assert "already running" in cli("baseline", link, server.flags(), "--data", data, status=2).stderr
        with pytest.raises(WorkbenchError, match="already running"), locks.as_worker(link):
            pass
    assert not locks.has_worker(path)
    assert not server.calls


@pytest.mark.parametrize(
    ("file", "remote"),
    [("/users/s.db", True), ("/users/fast/s.db", False), ("/users2/s.db", False), ("/my share/s.db", True)],
)
def test_the_nearest_mount_says_whether_a_file_is_on_the_network(write, file, remote):
    table = "disk / ext4 rw\nnas:/u /users nfs4 rw\ntmpfs /users/fast tmpfs rw\n//nas/s /my\\040share cifs rw\n"
    assert locks.on_network(Path(file), write("mounts", table)) == remote
