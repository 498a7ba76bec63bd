"""The images that a row shows. One in a file beside the data is read; an address is never fetched."""

from __future__ import annotations

import base64
import mimetypes
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.core.messages import Image
from workbench.logs import limits
from workbench.logs.mapping import names
from workbench.logs.values import cells

if TYPE_CHECKING:
    from workbench.logs.mapping.fields import FieldProfile

_FILE = re.compile(r"[^\n]{1,2000}\.(?:png|jpe?g|gif|webp)(?:\?\S*)?", re.IGNORECASE)
_OPENINGS = {"iVBORw0KGgo": "image/png", "/9j/": "image/jpeg", "R0lGOD": "image/gif", "UklGR": "image/webp"}
_NAMED = {"image", "img", "picture", "photo", "figure", "screenshot"}


def holds_images(field: FieldProfile) -> bool:
    is_named = bool(names.words(names.last(field.path)) & _NAMED) and names.reply(field.path) < names.STRONG

    def is_shown(image: Image) -> bool:
        return image.can_be_sent or bool(_FILE.fullmatch(image.url)) or _media_type(image.url) is not None

    return is_named and field.mostly(lambda value: (found := in_cell(value)) and all(map(is_shown, found)))


def in_cell(value: Any) -> list[Image]:
    """The images that a cell names or holds: an address, a file, base64, a Hugging Face record, or a list of them."""
    match cells.structure(value):
        case list(listed):
            return [image for each in listed if not isinstance(each, list) for image in in_cell(each)]
        case {"url": str(url), "at": int(at)}:
            return [Image(url, at)]
        case {"bytes": str(url)} | {"path": str(url)} | {"url": str(url)} | {"src": str(url)} | str(url):
            return [Image(url)] if url else []
    return []


def loaded(image: Image, folder: Path | None) -> Image:
    """The image with its bytes, if it is base64 or a file in the folder or below it. No file elsewhere is read."""
    if kind := _media_type(image.url):
        image = image._replace(url=Image.of(kind, image.url).url)
    elif folder and not image.can_be_sent and _FILE.fullmatch(image.url) and (path := _inside(folder, image.url)):
        if path.stat().st_size > limits.LARGEST_IMAGE:
            raise limits.too_large_an_image()
        data = base64.b64encode(path.read_bytes()).decode()
        if kind := _media_type(data) or mimetypes.guess_type(path)[0]:
            image = image._replace(url=Image.of(kind, data).url)
    if len(image.url) * 3 // 4 > limits.LARGEST_IMAGE:
        raise limits.too_large_an_image()
    return image


def _media_type(encoded: str) -> str | None:
    return next((kind for opening, kind in _OPENINGS.items() if encoded.startswith(opening)), None)


def _inside(folder: Path, name: str) -> Path | None:
    try:
        path = (folder / name).resolve()
        return path if path.is_relative_to(folder.resolve()) and path.is_file() else None
    except (OSError, ValueError):
        return None
