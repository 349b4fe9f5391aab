import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import c45rules
from tests.induction.tables import risk_table, risks_of


@pytest.mark.parametrize(("n_rows", "intercept"), [(3000, -3.2), (60_000, -5.5)])
def test_a_rare_outcome_is_ranked_nearly_as_by_its_true_risk(n_rows, intercept):
    rules = c45rules.learn(risk_table(0, n_rows, intercept)[0], "outcome")
    new, true_risk = risk_table(1, 100_000, intercept)
    is_case, risks = new.outcome == "yes", risks_of(rules, new)
    assert roc_auc_score(is_case, risks) > roc_auc_score(is_case, true_risk) - 0.05
    assert risks.mean() == pytest.approx(true_risk.mean(), rel=0.2)
    assert rules.n_conditions <= 25
    assert c45rules.check(rules).passed


def test_a_rare_outcome_that_is_noise_gives_no_rules_or_nearly_none():
    sizes = []
    for seed in range(6):
        frame = risk_table(seed, 1500)[0]
        frame["outcome"] = np.random.default_rng(seed).permutation(frame.outcome.to_numpy())
        sizes.append(c45rules.learn(frame, "outcome").n_rules)
    assert np.mean(sizes) <= 1


def test_a_few_clean_rows_give_their_rule():
    frame = pd.DataFrame({"x": np.arange(12) * 1.5, "y": list("aaaaaabbbbbb")})
    assert c45rules.learn(frame, "y").n_conditions == 1


def test_two_classes_give_the_same_bytes_at_any_number_of_threads():
    frame = risk_table(2, 2500)[0]
    assert len({str(c45rules.learn(frame, "outcome", n_jobs=n)) for n in (1, 2, 5)}) == 1


def test_a_list_too_long_to_anneal_gains_rules_for_the_risks_of_its_default(monkeypatch):
    monkeypatch.setattr("c45rules.induction.compact.guided_search.MOST_WORK", 1)
    rules = c45rules.learn(risk_table(0, 20_000, -1.5)[0], "outcome")
    new, true_risk = risk_table(1, 20_000, -1.5)
    is_case = new.outcome == "yes"
    assert roc_auc_score(is_case, risks_of(rules, new)) > roc_auc_score(is_case, true_risk) - 0.06
    assert rules.groups[-1].then == rules.otherwise.then
