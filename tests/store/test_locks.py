from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from workbench.core.errors import WorkbenchError
from workbench.store.disk import locks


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
    [
        ("/users", True),
        ("/users/fast", False),
        ("/users2", False),
        ("/mnt/c", True),
        ("/bucket", True),
        ("/Volumes/x", True),
    ],
)
def test_only_a_known_local_file_system_keeps_its_wal(monkeypatch, file, remote):
    kinds = {"/": "apfs", "/users": "nfs4", "/users/fast": "tmpfs", "/mnt/c": "9p", "/bucket": "fuse.rclone"}
    mounts = [SimpleNamespace(mountpoint=at, fstype=kind) for at, kind in (kinds | {"/Volumes/x": "smbfs"}).items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    assert locks.on_network(Path(file, "s.db")) == remote
