import json
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from joblib import parallel_config
from sklearn import metrics

from c45rules import C45RulesError, Notice, learn, validate
from c45rules.audit.page.saved_validation import as_validation
from c45rules.batch.decisions import answer, probabilities
from c45rules.data.resampling import assign_folds, random_stream
from tests.audit.patients import patients

QUICK = {"folds": 5, "repeats": 2, "size_curve": False}
# With a full tree and rules almost free, the classic learner memorises noise.
GREEDY = {"method": "c45", "algorithm": "id3", "brevity": 0.01, "min_cases": 1}


@pytest.fixture(scope="module")
def found():
    return validate(patients(), "status", folds=5, repeats=3, by="site")


def noise(n_rows, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.random((n_rows, 4)).round(3)).add_prefix("x")
    return frame.assign(status=random.choice(["sick", "well"], n_rows))


def width(estimate):
    return estimate.high - estimate.low


def test_figures_equal_those_of_a_plain_loop_over_learn():
    rows, settings = patients(300), {"miss_cost": {"sick": 3}, "random_state": 4}
    found = validate(rows, "status", **QUICK, **settings)
    is_case, random = (rows.status == "sick").to_numpy(), random_stream(4)
    actual, flagged, risks, areas, pairs = [], [], [], [], []
    for _ in range(2):
        folds = assign_folds((~is_case).astype(int), None, 5, random)
        for held in (folds == fold for fold in range(5)):
            rules = learn(rows[~held], "status", **settings)
            risk = probabilities(rules, answer(rules, rows[held]))[:, 0]
            actual += is_case[held].tolist()
            flagged += (rules.decide_table(rows[held]).best_guess == "sick").tolist()
            risks += risk.tolist()
            areas.append(metrics.roc_auc_score(is_case[held], risk))
            pairs.append(is_case[held].sum() * (~is_case[held]).sum())

    sick = found.of("sick")
    assert (found.rows, sick.cases) == (300, is_case.sum())
    assert sick.sensitivity.value == pytest.approx(metrics.recall_score(actual, flagged))
    assert sick.ppv.value == pytest.approx(metrics.precision_score(actual, flagged))
    assert found.accuracy.value == pytest.approx(metrics.accuracy_score(actual, flagged))
    assert found.brier == pytest.approx(metrics.brier_score_loss(actual, risks))
    assert found.auroc == pytest.approx(np.average(areas, weights=pairs))


def test_repeats_are_not_new_patients(found):
    once = validate(patients(), "status", folds=5, repeats=1, size_curve=False)
    assert width(found.accuracy) == pytest.approx(width(once.accuracy), rel=0.1)
    assert width(found.of("sick").auroc) == pytest.approx(width(once.of("sick").auroc), rel=0.1)
    assert np.sum(found.confusion) == pytest.approx(600)


def test_noise_with_no_rules_is_exactly_chance():
    found = validate(noise(205, 0), "status", **QUICK, max_rules=0)
    assert astuple(found.of("sick").auroc) == (0.5, 0.5, 0.5)


def test_memorised_noise_is_chance():
    tables = [validate(noise(200, seed), "status", **QUICK, **GREEDY) for seed in range(6)]
    assert min(each.mean_rules for each in tables) > 3
    assert np.mean([each.auroc for each in tables]) == pytest.approx(0.5, abs=0.04)
    assert np.mean([each.balanced_accuracy for each in tables]) == pytest.approx(0.5, abs=0.04)


def test_grouping_is_not_fooled_by_repeated_rows():
    once = noise(120, 0)
    copies = pd.concat([once.assign(who=range(120))] * 6, ignore_index=True)
    fooled = validate(copies.drop(columns="who"), "status", **QUICK, **GREEDY)
    grouped = validate(copies, "status", **QUICK, **GREEDY, group_by="who")
    assert fooled.accuracy.low > 0.7
    assert grouped.accuracy.value == pytest.approx(0.5, abs=0.12)
    alone = validate(once, "status", **QUICK)
    assert width(grouped.accuracy) == pytest.approx(width(alone.accuracy), rel=0.05)

    with pytest.warns(Notice, match="Set aside"):
        unasked = validate(
            copies.rename(columns={"who": "patient_id"}), "status", **QUICK, **GREEDY
        )
    assert unasked.group_by == "patient_id"
    assert unasked.accuracy.value == pytest.approx(0.5, abs=0.12)
    assert "kept in one fold" in unasked.notes[0]
    assert "seldom recur" in unasked.notes[1]


def test_few_sites_are_each_left_out_once():
    rows = patients()
    found = validate(rows, "status", group_by="site", by="site", size_curve=False)
    assert (found.folds, found.repeats) == (2, 1)
    north = rows[rows.site == "north"]
    guesses = learn(rows[rows.site == "south"], "status", group_by="site").decide_table(north)
    assert found.subgroups[0].accuracy.value == pytest.approx(
        (guesses.best_guess == north.status).mean()
    )
    assert width(found.subgroups[0].accuracy) < 0.1 < width(found.accuracy)


def test_the_result_is_the_same_on_any_number_of_threads_and_on_dask():
    rows = patients(200)
    expected = validate(rows, "status", **QUICK, n_jobs=1).to_dict()
    assert validate(rows, "status", **QUICK, n_jobs=3).to_dict() == expected
    cluster = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1"}
    with Client(**cluster, dashboard_address=None) as client, parallel_config(backend="dask"):
        assert validate(rows, "status", **QUICK).to_dict() == expected
        assert client.run(lambda dask_worker: dask_worker.state.executed_count > 0).popitem()[1]


def test_a_real_rule_is_stable_and_noise_is_not(found):
    fever = found.stability.rules[0]
    assert fever.recurs > 0.9
    assert (fever.thresholds[0].input, found.stability.inputs["temp"]) == ("temp", 1)
    assert 37.8 < fever.thresholds[0].lowest <= fever.thresholds[0].highest < 38.3
    assert found.stability.answers_changed <= found.stability.rows_flipping < 0.1

    chaos = validate(noise(200, 0), "status", **QUICK, **GREEDY).stability
    assert np.mean([rule.recurs for rule in chaos.rules]) < 0.6
    assert chaos.rows_flipping > 0.2


def test_a_point_of_the_size_curve_is_what_its_setting_gives():
    rows = noise(400, 0)
    rows["status"] = np.where((rows.x0 > 0.6) | ((rows.x1 > 0.5) & (rows.x2 > 0.5)), "sick", "well")
    curve = validate(rows, "status", folds=5, repeats=2).size_curve
    shortest = curve[0]
    assert shortest.settings == {"max_total_conditions": 1}
    again = validate(rows, "status", folds=5, repeats=1, size_curve=False, **shortest.settings)
    assert shortest.error.value == pytest.approx(1 - again.accuracy.value)
    assert shortest.n_conditions == again.mean_conditions <= 1
    assert curve[-1].error.high < shortest.error.low


def test_it_prints_displays_and_comes_back_from_its_file(found, tmp_path):
    found.save(tmp_path / "validation.json")
    assert as_validation(tmp_path / "validation.json") == found == as_validation(found.to_dict())
    assert json.loads((tmp_path / "validation.json").read_text())["repeats"] == 3
    for shown in (str(found), found._repr_html_()):
        assert all(words in shown for words in ("3 x 5-fold", "north", "Recurs", "as validated"))


@pytest.mark.parametrize("labels", [[0, 1, 2] * 20 + [7], [True, False] * 2, ["a"] * 12])
def test_rare_classes_tiny_tables_and_one_class(labels):
    rows = pd.DataFrame({"x": [len(str(each)) + (each == 1) for each in labels], "y": labels})
    found = validate(rows, "y", repeats=2)
    assert found.classes == sorted(set(labels))
    assert np.sum(found.confusion) == pytest.approx(len(labels))
    assert as_validation(found.to_dict()) == found
    assert "Accuracy" in str(found)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"folds": 1}, "folds must be"),
        ({"repeat": 2}, "Did you mean 'repeats'"),
        ({"by": "sites"}, "'site'"),
        ({"group_by": "one"}, "at least two values of 'one'"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(C45RulesError, match=message):
        validate(patients(50).assign(one="x"), "status", **settings)
