"""Turn decision trees into short, ordered rule sets that people can audit, edit and run."""

from importlib import import_module
from typing import Any

from c45rules.version import VERSION as __version__

# Each name is imported on first use, so that loading and deciding need only PyYAML.
_HOMES = {
    "C45RulesError": "errors",
    "Notice": "errors",
    "Condition": "rules.model",
    "Group": "rules.model",
    "Input": "rules.model",
    "Otherwise": "rules.model",
    "Rule": "rules.model",
    "Target": "rules.model",
    "RuleSet": "rules.ruleset",
    "Decision": "rules.evaluator",
    "load": "rules.loading",
    "read_table": "data.loading",
    "learn": "induction.learning",
    "extract": "induction.extracting",
    "evaluate": "audit.evaluating",
    "validate": "audit.validating",
    "report": "audit.reporting",
    "check": "audit.checking",
    "recount": "audit.recounting",
    "diff": "audit.diffing",
    "release": "audit.withholding",
    "export_rules": "export.exporting",
    "plot_tree": "trees.plotting",
    "plot_regions": "trees.regions",
    "RuleClassifier": "estimators",
    "TreeClassifier": "estimators",
    "ForestClassifier": "estimators",
    "BoostedClassifier": "estimators",
}

__all__ = ["__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'c45rules' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"c45rules.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
