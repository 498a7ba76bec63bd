"""From a path to bytes or text, whatever the compression and encoding."""

from __future__ import annotations

import codecs
import gzip
import itertools
import zlib
from pathlib import Path

from workbench.core.errors import WorkbenchError

LARGEST_FILE = 512 * 2**20
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def too_large(name: object) -> WorkbenchError:
    return WorkbenchError(
        f"{name} holds over {LARGEST_FILE // 2**20} MB, which is the limit.", "Split it or sample it."
    )


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise too_large(path)
        with path.open("rb") as raw:
            data = (gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw).read(LARGEST_FILE + 1)
    except FileNotFoundError:
        raise WorkbenchError(f"There is no file {path}.", "Check the path.") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise WorkbenchError(f"Cannot read {path}: {cause}.", "Give a whole, readable file.") from None
    if len(data) > LARGEST_FILE:
        raise too_large(path)
    return data


def decode(data: bytes, name: object, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding if it had to be guessed."""
    known = encoding or next((codec for mark, codec in _MARKS.items() if data.startswith(mark)), None)
    head = data[:2000]
    if not known and head.count(0) > len(head) / 4:
        known = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        return data.decode(known or "utf-8").removeprefix("\ufeff"), ""
    except LookupError:
        raise WorkbenchError(f"Unknown encoding {encoding!r}.", "Use a name such as utf-8 or cp1252.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        mixed = any(ord(character) > 127 for character in data[:200_000].decode("utf-8", "ignore")[:100_000])
        guess = None if known or b"\0" in head else _legacy_encoding(data, mixed)
        if not guess:
            raise WorkbenchError(
                f"{name}, line {line}: this is not {known or 'UTF-8'} text.", "Save it as UTF-8, or give --encoding."
            ) from None
        return data.decode(guess, "replace"), guess


def _legacy_encoding(data: bytes, mixed: bool) -> str | None:
    """Accents scattered among ASCII are Windows' Western encoding far more often than anything a detector picks."""
    sample = data[:200_000]
    high = sum(byte > 127 for byte in sample)
    runs = sum(a > 127 and b > 127 for a, b in itertools.pairwise(sample))
    if runs <= high / 3 and not mixed:
        return "mac_roman" if set(sample) & set(b"\x81\x8d\x8f\x90\x9d") else "cp1252"
    if mixed and sample.decode("utf-8", "replace").count("\ufffd") < high / 3:
        return None
    from charset_normalizer import from_bytes

    best = from_bytes(sample).best()
    return best.encoding if best else None


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)[0]
