"""File locks on hidden sidecars. The kernel frees them on any death, so they never go stale."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from workbench.core.errors import WorkbenchError

_LOCAL_FILE_SYSTEMS = (
    *("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "jfs", "reiserfs", "nilfs2", "ecryptfs"),
    *("tmpfs", "ramfs", "rootfs", "overlay", "aufs", "apfs", "hfs", "ufs", "ffs", "vfat", "exfat", "ntfs3"),
)


def sidecar(session: Path, purpose: str) -> Path:
    real = session.resolve()
    return real.with_name(f".{real.name}.{purpose}")


def open_lock(session: Path, purpose: str) -> int:
    """Opens a lock's sidecar. A lock needs no right to write, so one that a colleague created will do."""
    path = sidecar(session, purpose)
    try:
        return os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    except PermissionError:
        return os.open(path, os.O_RDONLY)


def _try(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def has_worker(session: Path) -> bool:
    """Whether any process holds the session's worker lock."""
    try:
        with sidecar(session, "worker").open() as lock:
            return not _try(lock.fileno(), fcntl.LOCK_SH)
    except OSError:
        return False


def second_worker(session: Path) -> WorkbenchError:
    """The error for someone who would start a worker beside the one that is running."""
    return WorkbenchError(
        f"A worker is already running on {session}.",
        f"Watch it with `workbench open {session}`, or stop it with `workbench pause {session}`.",
    )


@contextmanager
def as_worker(session: Path) -> Iterator[None]:
    """Holds the session's worker lock, or raises `second_worker`."""
    descriptor = open_lock(session, "worker")
    try:
        # `has_worker` holds the lock for an instant, and a worker that is leaving holds it for a moment.
        deadline = time.monotonic() + 1.5
        while not _try(descriptor, fcntl.LOCK_EX):
            if time.monotonic() > deadline:
                raise second_worker(session)
            time.sleep(0.02)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def on_folder(session: Path) -> Iterator[None]:
    """Holds the session's folder, so that two processes cannot both create it. Not every file system offers that."""
    with ExitStack() as stack:
        with suppress(OSError):
            stack.callback(os.close, descriptor := os.open(session.resolve().parent, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def on_network(path: Path) -> bool:
    """Whether the file may lie on another machine, where SQLite's shared memory does not work."""
    import psutil

    try:
        mounts = psutil.disk_partitions(all=True)
    except OSError:
        return True
    real = path.resolve()
    holding = [(len(e.mountpoint), at, e.fstype) for at, e in enumerate(mounts) if real.is_relative_to(e.mountpoint)]
    return not holding or max(holding)[2] not in _LOCAL_FILE_SYSTEMS
