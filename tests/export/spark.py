"""Runs the Spark dialect in a local Spark, which is too large a download for CI.

pip install pyspark && pytest tests/export/spark.py
"""

from datetime import date

import pytest
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

from tests.export import cases
from tests.export.databases import Database, graded, graded_sets

pytestmark = pytest.mark.filterwarnings("ignore")

TYPES = {float: "DOUBLE", int: "BIGINT", bool: "BOOLEAN", date: "DATE", str: "STRING"}


class Spark(Database):
    def fill(self, rows, types=None, table="data"):
        rows = [{"n": at, **row} for at, row in enumerate(rows)]
        kinds = [next((type(r[n]) for r in rows if r[n] is not None), str) for n in rows[0]]
        schema = ", ".join(f"c{at} {TYPES[kind]}" for at, kind in enumerate(kinds))
        frame = self.cursor.createDataFrame([tuple(row.values()) for row in rows], schema)
        frame.toDF(*rows[0]).createOrReplaceTempView(table)

    def run(self, statement):
        frame = self.cursor.sql(statement)
        return frame.columns, [tuple(row) for row in frame.collect()]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    settings = {
        "spark.master": "local[1]",
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with SparkSession.builder.config(map=settings).getOrCreate() as session:
        yield Spark("spark", session, is_typed=True)


TEXT = [*cases.ESCAPED_LEVELS, "${env:HOME}", "*/ /*+"]
SETS = [*cases.BY_HAND.values(), graded(cases.every_kind()), cases.named(cases.ODD_NAMES, TEXT)]


@pytest.mark.parametrize("rules", [*SETS, *graded_sets(12)])
def test_spark_agrees_with_decide(spark, rules):
    spark.check(rules, spark.rows_for(rules, 150))


def test_another_column_is_never_taken_for_an_answer(spark):
    spark.fill([{"needs": "theirs"}])
    with pytest.raises(AnalysisException, match="AMBIGUOUS"):
        spark.query(cases.build([], [], "well"))
