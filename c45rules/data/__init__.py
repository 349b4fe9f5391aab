"""Files and frames become one typed, encoded table."""

# What the other layers use most. Each name is imported on first use.
lazy from c45rules.data.cells.column_map import column_of, columns_of, find_columns
lazy from c45rules.data.cells.decimal_marks import DECIMAL, plain_numbers, with_decimal
lazy from c45rules.data.cells.reader import NO_CLASS, read_classes, read_inputs, reader_of
lazy from c45rules.data.column import EPOCH, Column, Cut, MissingIndicator, round_steps, roundest
lazy from c45rules.data.io.frames import as_frame, is_dask, usual_type
lazy from c45rules.data.io.map_reduce import Described, map_and_merge, narrowed
lazy from c45rules.data.loader import load_table, table_from_xy
lazy from c45rules.data.resampling import assign_folds, design_effect, each_fold, random_stream
lazy from c45rules.data.schema.declarations import items_of, named_column, named_columns
lazy from c45rules.data.table import Table
