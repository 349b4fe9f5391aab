import numpy as np

from c45rules.data.resampling import assign_folds


def test_each_class_is_spread_evenly():
    y = np.random.default_rng(0).choice(3, 503, p=[0.8, 0.17, 0.03])
    fold = assign_folds(y, None, 10, np.random.default_rng(0))
    by_class = np.array([np.bincount(fold[y == each], minlength=10) for each in range(3)])
    assert np.ptp(by_class, axis=1).max() <= 1
    assert np.ptp(by_class.sum(axis=0)) <= 1


def test_groups_stay_whole_and_those_with_cases_are_spread():
    random = np.random.default_rng(0)
    groups, y = random.integers(200, size=900) * 3, (random.random(900) < 0.03).astype(int)
    fold = assign_folds(y, groups, 5, random)
    assert len(set(zip(groups, fold, strict=True))) == len(set(groups))
    assert np.ptp([len(set(groups[(fold == each) & (y == 1)])) for each in range(5)]) <= 1
    assert (fold != assign_folds(y, groups, 5, random)).any()
