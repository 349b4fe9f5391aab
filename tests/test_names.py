import c45rules
from tests.support import ROOT


def test_a_star_import_gives_the_public_names_and_no_module():
    names = {}
    exec("from c45rules import *", names)
    del names["__builtins__"]
    assert names.pop("__version__") == c45rules.__version__
    assert {"learn", "load", "RuleSet", "RuleClassifier"} <= set(names)
    assert all(value.__name__ == name and callable(value) for name, value in names.items())


def test_explain_takes_a_path_and_decides_as_the_rules_do():
    path, row = ROOT / "examples" / "heart.yaml", {"age": 61}
    explanation = c45rules.explain(path, row)
    assert explanation.decision == c45rules.load(path).decide(row)
    assert "Answer:" in repr(explanation)


def test_a_class_that_is_a_number_does_not_run_into_its_count():
    target = c45rules.Target("death", "integer", [0, 1])
    evidence = c45rules.Evidence({0: 5705, 1: 2169})
    rules = c45rules.RuleSet(target, [], [], c45rules.Otherwise(0), evidence)
    assert "(5,705 class 0, 2,169 class 1)" in str(rules)
