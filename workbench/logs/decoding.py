"""From a path to bytes or text, whatever the compression and encoding."""

import gzip
import os
import zlib
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.text import storable
from workbench.logs import limits

_GZIP = b"\x1f\x8b"
_FENCE = "```"
# With all its encodings on offer, chardet takes a lone accent for a rare code page, and some ASCII for UTF-7 or HZ.
_ENCODINGS = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 "
    "cp1256 cp866 cp874 iso8859-2 koi8-r mac-roman cp932 cp949 big5hkscs euc_jis_2004 gb18030"
)


def read_text(path: Path, encoding: str | None = None) -> str:
    """Returns a file's text, with every line ending as `\\n`, and without a code fence around it."""
    text, _ = decode(read_bytes(path), path, encoding)
    return unfenced(text.replace("\r\n", "\n").replace("\r", "\n"))


def read_bytes(path: Path) -> bytes:
    """Returns a file's bytes, unpacked if it is gzipped."""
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
    """Returns the text, and the name of its encoding unless the bytes are that text in UTF-8."""
    from chardet import detect

    # By default chardet reads only the start, and calls a file ASCII whose first accent comes later.
    size, usual = len(data) + 1, _ENCODINGS.split()
    used = encoding or detect(data, max_bytes=size, include_encodings=usual, compat_names=False)["encoding"]
    try:
        text = data.decode(used or "utf-8")  # chardet names no encoding where control characters are many
    except LookupError:
        raise WorkbenchError(f"Unknown encoding {encoding!r}.", "Use a name such as utf-8 or cp1252.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise WorkbenchError(
            f"{name}, line {line}: this is not {used or 'UTF-8'} text.", "Save it as UTF-8, or give --encoding."
        ) from None
    is_utf8 = data.endswith(text.encode(errors="replace"))
    return text.removeprefix("\ufeff").rstrip("\x1a\0"), "" if is_utf8 else str(used)


def unfenced(text: str) -> str:
    """Returns a file pasted from a chat without the code fence around it. Its lines keep their numbers."""
    if not text.startswith(_FENCE) or "\n" not in text or not text.rstrip().endswith(f"\n{_FENCE}"):
        return text
    return text[text.index("\n") :].rstrip().removesuffix(_FENCE)


def text_or_file(typed: str) -> str:
    """What was typed, or for `@PATH` the text of that file."""
    return storable(read_text(Path(os.path.expanduser(typed[1:]))).strip() if typed.startswith("@") else typed)  # noqa: PTH111
