"""Reads Parquet, which needs the optional pyarrow."""

import base64
import io
import json
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.logs import limits
from workbench.logs.formats.reader import DataFile, Reader, RowTable

_BATCH = 1_024  # rows


def _read(file: DataFile) -> RowTable:
    path = file.path
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise WorkbenchError(f"{path} is Parquet, which needs an extra.", "Install it: pip install pyarrow") from None
    try:
        data = io.BytesIO(file.data)
        _require_room(parquet.ParquetFile(data).metadata, data, path)
        rows = parquet.ParquetFile(data).read().to_pylist()
    except (ArrowException, OSError) as error:
        raise WorkbenchError(f"{path} is not a readable Parquet file: {error}.", "Write it again.") from None
    return RowTable.of(json.loads(json.dumps(rows, default=_as_text)))


def _as_text(value: object) -> str:
    """A date as it is written, and bytes, such as an image's, in base64."""
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


def _require_room(metadata: Any, data: io.BytesIO, path: Path) -> None:
    """Refuses a file that would unpack past a limit. A dictionary stores a value once, however many rows repeat it."""
    from pyarrow import parquet

    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    if metadata.num_rows > limits.MOST_ROWS:
        raise limits.too_many_rows(path)
    if sum(chunk.num_values for chunk in chunks) > limits.MOST_VALUES:
        raise limits.too_many_values(path)
    coded = {each.path_in_schema for each in chunks if each.has_dictionary_page and each.physical_type == "BYTE_ARRAY"}
    stored = parquet.ParquetFile(data, read_dictionary=sorted(coded))
    batches = (each for at in range(len(groups)) for each in stored.iter_batches(_BATCH, row_groups=[at]))
    sizes = accumulate(sum(map(_unpacked, batch.columns)) for batch in batches)
    if any(size > limits.LARGEST_FILE for size in chain([sum(group.total_byte_size for group in groups)], sizes)):
        raise limits.too_large(path)


def _unpacked(array: Any) -> int:
    """The bytes of an array once every repeated value is written out."""
    from pyarrow import compute, types

    if types.is_struct(array.type):
        return sum(map(_unpacked, array.flatten()))
    if types.is_dictionary(array.type) and not types.is_primitive(array.type.value_type):
        return int(compute.sum(compute.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    return _unpacked(array.values) if types.is_nested(array.type) else int(array.nbytes)


READER = Reader("Parquet", lambda file: file.data.startswith(b"PAR1"), _read)
