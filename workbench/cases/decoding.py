"""From a path to bytes or text, whatever the compression and encoding."""

from __future__ import annotations

import codecs
import gzip
import itertools
import zlib
from pathlib import Path

from workbench.cases import limits
from workbench.core.errors import WorkbenchError

_GZIP = b"\x1f\x8b"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_IN_CP1252 = frozenset(b"\x81\x8d\x8f\x90\x9d")
_SAMPLE = 200_000
_FENCE = "```"


def read_text(path: Path, encoding: str | None = None) -> str:
    """With every line ending as `\\n`, and without a code fence around it."""
    text, _ = decode(read_bytes(path), path, encoding)
    return unfenced(text.replace("\r\n", "\n").replace("\r", "\n"))


def suffix(path: Path) -> str:
    """The extension that tells the format: `.csv` for `Cases.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.LARGEST_FILE:
            raise limits.too_large(path)
        with path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP) else raw
            data = stream.read(limits.LARGEST_FILE + 1)
    except FileNotFoundError:
        raise WorkbenchError(f"There is no file {path}.", "Check the path.") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise WorkbenchError(f"Cannot read {path}: {cause}.", "Give a whole, readable file.") from None
    if len(data) > limits.LARGEST_FILE:
        raise limits.too_large(path)
    return data


def decode(data: bytes, name: object, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding if it had to be guessed."""
    known = encoding or _evident_encoding(data)
    guess = ""
    try:
        text = data.decode(known or "utf-8")
    except LookupError:
        raise WorkbenchError(f"Unknown encoding {encoding!r}.", "Use a name such as utf-8 or cp1252.") from None
    except UnicodeDecodeError as error:
        guess = "" if known else _legacy_encoding(data, error.start)
        if not guess:
            line = data.count(b"\n", 0, error.start) + 1
            raise WorkbenchError(
                f"{name}, line {line}: this is not {known or 'UTF-8'} text.", "Save it as UTF-8, or give --encoding."
            ) from None
        text = data.decode(guess, "replace")
    return text.removeprefix("\ufeff").rstrip("\x1a\0"), guess


def unfenced(text: str) -> str:
    """A file pasted from a chat, without the code fence around it. Its lines keep their numbers."""
    if not text.startswith(_FENCE) or "\n" not in text or not text.rstrip().endswith(f"\n{_FENCE}"):
        return text
    return text[text.index("\n") :].rstrip().removesuffix(_FENCE)


def _evident_encoding(data: bytes) -> str | None:
    for mark, codec in _MARKS.items():
        if data.startswith(mark):
            return codec
    head = data[:2000]
    if head.count(0) <= len(head) / 4:
        return None
    return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"


def _legacy_encoding(data: bytes, first_bad: int) -> str:
    """Empty for binary data, and for UTF-8 with a few damaged bytes, which any guess would garble throughout."""
    start = max(0, first_bad - _SAMPLE // 2)
    sample = data[start : start + _SAMPLE]
    high = sum(byte > 127 for byte in sample)
    damaged = sample.decode("utf-8", "replace").count("\ufffd")
    if b"\0" in data[:2000] or damaged < high / 3 or not data[:start].isascii():
        return ""
    adjacent = sum(a > 127 and b > 127 for a, b in itertools.pairwise(sample))
    if adjacent <= high / 3:
        # Accents scattered among ASCII are a Western encoding far more often than anything a detector picks.
        return "mac_roman" if _NOT_IN_CP1252.intersection(sample) else "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(sample).best()
    return best.encoding if best else ""
