"""Reads Parquet, which needs the optional pyarrow."""

from __future__ import annotations

import io
import json
from pathlib import Path
from typing import Any

from workbench.cases import limits
from workbench.core.errors import WorkbenchError


def read(data: bytes, path: Path) -> list[tuple[int, dict[str, Any]]]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise WorkbenchError(f"{path} is Parquet, which needs an extra.", "Install it: pip install pyarrow") from None
    try:
        file = parquet.ParquetFile(io.BytesIO(data))
        groups = [file.metadata.row_group(index) for index in range(file.metadata.num_row_groups)]
        if file.metadata.num_rows > limits.MOST_ROWS:
            raise limits.too_many_rows(path)
        if sum(group.total_byte_size for group in groups) > limits.LARGEST_FILE:
            raise limits.too_large(path)
        rows = file.read().to_pylist()
    except (ArrowException, OSError) as error:
        raise WorkbenchError(f"{path} is not a readable Parquet file: {error}.", "Write it again.") from None
    with_dates_as_text = json.loads(json.dumps(rows, default=str))
    return list(enumerate(with_dates_as_text, start=1))
