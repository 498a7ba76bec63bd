"""The table of file and log formats."""

from workbench.logs.formats import (
    delimited,
    inspect_ai,
    json_rows,
    lm_eval,
    otlp,
    parquet,
    plugged_in,
    promptfoo,
    tau_bench,
    workbook,
)

# The first reader that recognises a file reads it, so a narrow format comes before a broad one.
READERS = (
    plugged_in.READER,
    inspect_ai.READER,
    lm_eval.READER,
    promptfoo.READER,
    otlp.READER,
    tau_bench.READER,
    parquet.READER,
    workbook.READER,
    json_rows.READER,
    delimited.READER,
)
