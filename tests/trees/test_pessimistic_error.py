import numpy as np
import pytest
from scipy.stats import beta

from c45rules.trees.pessimistic_error import least_rate, make_bound, pessimistic_rate


def generated_counts():
    random = np.random.default_rng(0)
    cases = 10 ** random.uniform(-1, 6, 2000)
    errors = cases * random.choice([0, 1e-4, 0.05, 0.5, 0.99], 2000) * random.random(2000)
    whole = cases[:1000].round() + 1
    return [*zip(cases, errors, strict=True), *zip(whole, errors[:1000] // 1, strict=True)]


@pytest.mark.parametrize("confidence", [0.01, 0.25, 0.4, 0.8])
def test_the_exact_limit_is_scipys_and_never_below_its_floor(confidence):
    bound, counts = make_bound("exact", confidence), generated_counts()
    cases, errors = np.transpose(counts)
    rates = np.array([pessimistic_rate(bound, *each) for each in counts])
    assert rates == pytest.approx(beta.ppf(1 - confidence, errors + 1, cases - errors))
    assert ([least_rate(bound, *each) for each in counts] <= rates + 1e-12).all()


@pytest.mark.parametrize(
    ("cases", "errors", "rate"),
    [(6, 0, 0.2063), (2, 1, 0.8981), (4.5, 0.5, 0.3808), (1.4, 1, 0.9057), (1000, 100, 0.1073)],
)
def test_the_approximation_is_that_of_release_8(cases, errors, rate):
    found = pessimistic_rate(make_bound("r8", 0.25), float(cases), float(errors))
    assert found == pytest.approx(rate, abs=5e-5)
