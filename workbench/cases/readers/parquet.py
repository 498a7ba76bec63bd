"""Reads Parquet, which needs the optional pyarrow."""

import io
import json

from workbench.cases import limits
from workbench.cases.readers.reader import DataFile, Reader, Table
from workbench.core.errors import WorkbenchError


def _read(file: DataFile) -> Table:
    path = file.path
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise WorkbenchError(f"{path} is Parquet, which needs an extra.", "Install it: pip install pyarrow") from None
    try:
        stored = parquet.ParquetFile(io.BytesIO(file.data))
        groups = [stored.metadata.row_group(index) for index in range(stored.metadata.num_row_groups)]
        if stored.metadata.num_rows > limits.MOST_ROWS:
            raise limits.too_many_rows(path)
        if sum(group.total_byte_size for group in groups) > limits.LARGEST_FILE:
            raise limits.too_large(path)
        rows = stored.read().to_pylist()
    except (ArrowException, OSError) as error:
        raise WorkbenchError(f"{path} is not a readable Parquet file: {error}.", "Write it again.") from None
    return Table.of(json.loads(json.dumps(rows, default=str)))  # dates become text


READER = Reader("Parquet", lambda file: file.data.startswith(b"PAR1"), _read)
