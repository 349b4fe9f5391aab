"""Parquet files, whose own types are kept."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
lazy import pyarrow.parquet

from c45rules.data.formats.source import Source, check_names, refusing_damage, rows_in_batch


def open_parquet(path: Path, name: str) -> Source:
    with refusing_damage(name, "Parquet"):
        schema = pyarrow.parquet.read_schema(path)
    check_names(schema.names, name)
    # pandas stores an index that has no name as a column.
    names = [column for column in schema.names if not column.startswith("__index_level_")]

    def tables() -> Iterator[pa.Table]:
        # In nanoseconds, which are the default, a date beyond 2262 would wrap around.
        options = {"pre_buffer": False, "coerce_int96_timestamp_unit": "us"}
        with refusing_damage(name, "Parquet"), pyarrow.parquet.ParquetFile(path, **options) as file:
            if not file.metadata.num_rows:
                yield schema.empty_table().select(names)
            for batch in file.iter_batches(rows_in_batch(len(names))):
                yield pa.table(batch).select(names)

    return Source(tables)
