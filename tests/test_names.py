import ast
from importlib import import_module
from pathlib import Path

import c45rules
from tests.support import ROOT


def test_type_checkers_see_the_very_names_that_load_lazily():
    source = ast.parse(Path(c45rules.__file__).read_text())
    (for_checkers,) = (node.body for node in source.body if isinstance(node, ast.If))
    seen = {
        alias.asname: getattr(import_module(line.module), alias.name)
        for line in for_checkers
        for alias in line.names
    }
    public = set(c45rules.__all__) - {"__version__"}
    assert seen == {name: getattr(c45rules, name) for name in public}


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
