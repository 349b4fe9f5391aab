"""Two Dask worker processes on this machine give what one process gives."""

import os
import signal
from pathlib import Path

import dask
import dask.dataframe as dd
import joblib
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_task_stream

import c45rules
from tests.data.screen import patients, plain, screen

ROWS = patients(3000)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        dask.config.set(temporary_directory=str(tmp_path_factory.mktemp("dask"))),
        LocalCluster(
            n_workers=2, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **settings
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def partitioned(frame=ROWS, n_partitions=20):
    return dd.from_pandas(frame, npartitions=n_partitions)


def fatal_once(marker: Path):
    """The rows, in partitions of which one kills the first worker that takes it up."""
    test_process = os.getpid()

    def passed_on(partition):
        if 1500 in partition.index and os.getpid() != test_process and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return partition

    frame = partitioned()
    return frame.map_partitions(passed_on, meta=frame._meta)


def test_the_same_answers(client):
    lazy = screen().decide_table(partitioned())
    assert isinstance(lazy, dd.DataFrame)
    here = screen().decide_table(ROWS)
    pd.testing.assert_frame_equal(lazy.compute(), here)
    assert (
        lazy["label"].value_counts().compute().to_dict() == here["label"].value_counts().to_dict()
    )


def test_a_missing_column_is_refused_before_any_work(client):
    with pytest.raises(c45rules.C45RulesError, match="no column 'age'"):
        screen().decide_table(partitioned(ROWS.drop(columns="age")))


def test_a_csv_file_read_in_blocks(client, tmp_path):
    frame = ROWS.astype({"T3": object})
    frame.loc[2900, "T3"] = "<0.5"
    frame.to_csv(tmp_path / "in.csv", index=False)
    blocks = dd.read_csv(tmp_path / "in.csv", blocksize=8000, dtype=str, keep_default_na=False)
    assert blocks.npartitions > 3
    screen().decide_table(blocks).to_parquet(tmp_path / "out", write_index=False)
    assert plain(dd.read_parquet(tmp_path / "out").compute()) == plain(screen().decide_table(frame))
    assert c45rules.recount(screen(), blocks) == c45rules.recount(screen(), tmp_path / "in.csv")


def test_the_same_counts_even_with_empty_partitions(client):
    late = partitioned(ROWS.reset_index()).query("index >= 400")
    assert c45rules.recount(screen(), late) == c45rules.recount(screen(), ROWS[400:])


def test_the_same_figures(client):
    rules = c45rules.recount(screen(), ROWS)
    there, here = (c45rules.evaluate(rules, data, by="referral") for data in (partitioned(), ROWS))
    assert there.to_dict() == here.to_dict()


def test_the_same_differences(client):
    before, after = screen(), c45rules.learn(ROWS, "status", method="c45")
    assert str(c45rules.diff(before, after, partitioned())) == str(
        c45rules.diff(before, after, ROWS)
    )


def test_learning_from_a_sample_counts_every_row(client):
    rules = c45rules.learn(partitioned(), "status", method="c45", sample_rows=500)
    assert rules.n_rules
    assert rules.evidence.class_counts == ROWS["status"].value_counts().to_dict()
    assert rules == c45rules.recount(rules, ROWS)


def test_validation_through_joblib(client):
    def validation():
        return c45rules.validate(ROWS[:300], "status", method="c45", folds=3, repeats=1).to_dict()

    here = validation()
    with joblib.parallel_config(backend="dask"), get_task_stream(client) as tasks:
        assert validation() == here
    assert tasks.data


def test_killing_a_worker_changes_no_answer(client, tmp_path):
    answers = screen().decide_table(fatal_once(tmp_path / "killed")).compute()
    assert (tmp_path / "killed").exists()
    pd.testing.assert_frame_equal(answers, screen().decide_table(ROWS))


def test_killing_a_worker_changes_no_count(client, tmp_path):
    client.wait_for_workers(2)
    rules = c45rules.recount(screen(), fatal_once(tmp_path / "killed"))
    assert (tmp_path / "killed").exists()
    assert rules == c45rules.recount(screen(), ROWS)
