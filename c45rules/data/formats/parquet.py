"""A Parquet file, or a folder of them. Their own types are kept."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
lazy import pyarrow.dataset as ds

from c45rules.data.formats.source import Source, check_names, refusing_damage, rows_in_batch


def open_parquet(path: Path, name: str) -> Source:
    with refusing_damage(name, "Parquet"):
        # In nanoseconds, which are the default, a date beyond 2262 would wrap around.
        form = ds.ParquetFileFormat(coerce_int96_timestamp_unit="us", pre_buffer=False)
        dataset = ds.dataset(path, format=form, partitioning="hive" if path.is_dir() else None)
        if path.is_dir():  # Or else only the first file's columns and types would count.
            schemas = [dataset.schema, *(part.physical_schema for part in dataset.get_fragments())]
            schema = pa.unify_schemas(schemas, promote_options="permissive")
            dataset = ds.dataset(path, schema, form, partitioning="hive")
    check_names(dataset.schema.names, name)
    # pandas stores an index that has no name as a column.
    names = [column for column in dataset.schema.names if not column.startswith("__index_level_")]

    def tables() -> Iterator[pa.Table]:
        with refusing_damage(name, "Parquet"):
            if not dataset.count_rows():
                yield dataset.schema.empty_table().select(names)
            # Threads would read ahead of whoever takes the rows, without limit.
            size = rows_in_batch(len(names))
            yield from map(pa.table, dataset.to_batches(names, batch_size=size, use_threads=False))

    return Source(tables)
