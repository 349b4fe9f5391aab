import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from c45rules.induction.compact.guide.blend import fit_guide, information
from c45rules.induction.compact.source_trees import grow_trees
from c45rules.settings.rules import RuleSettings
from tests.induction.tables import problem_of, risk_table


def guide_of(frame, **settings):
    table, problem = problem_of(frame, **settings)
    return table, problem, fit_guide(problem, grow_trees(table, problem, RuleSettings()), 0, 1)


def test_it_is_calibrated_and_ranks_nearly_as_the_true_risk_does():
    frame, risk = risk_table(0, 3000)
    table, _, guide = guide_of(frame)
    at = table.target.classes.index("yes")
    found, is_case = guide.probabilities[: len(frame), at], table.y == at
    best = roc_auc_score(frame.outcome == "yes", risk)
    assert roc_auc_score(is_case, found) == pytest.approx(best, abs=0.02)
    fit = LogisticRegression(alpha=1e-6).fit(np.log(found / (1 - found))[:, None], is_case)
    assert fit.coef_[0, 0] == pytest.approx(1, abs=0.1)


def test_it_learns_nothing_from_a_patients_own_rows():
    frame = risk_table(0, 300)[0].rename_axis("patient").reset_index()
    frame["outcome"] = np.random.default_rng(99).choice(["no", "yes"], 300)
    _, problem, guide = guide_of(frame.loc[frame.index.repeat(3)], group_by="patient")
    assert information(problem, guide) < 4
