"""Keeps a file as private as the files that it is made from."""

import contextlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path


def _allowed(sources: Iterable[Path], group: int) -> int:
    """The permissions that let nobody read a file of this group who cannot read every source."""
    bits = 0o666
    for source in sources:
        with contextlib.suppress(OSError):
            found = source.stat()
            if not found.st_mode & stat.S_IROTH:
                bits &= 0o660 if found.st_mode & stat.S_IRGRP and found.st_gid == group else 0o600
    return bits


def create(path: Path, sources: Iterable[Path]) -> None:
    """Makes a new, empty file."""
    folder = path.resolve().parent.stat()
    group = folder.st_gid if folder.st_mode & stat.S_ISGID else os.getegid()
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, _allowed(sources, group)))


def restrict(path: Path, sources: Iterable[Path]) -> None:
    found = path.stat()
    if (bits := stat.S_IMODE(found.st_mode)) & 0o066 & ~(allowed := _allowed(sources, found.st_gid)):
        path.chmod(bits & (allowed | 0o700))
