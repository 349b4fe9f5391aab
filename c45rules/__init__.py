"""Turn decision trees into short, ordered rule sets that people can audit, edit and run."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from c45rules.version import VERSION

__version__ = VERSION

# Each name is imported on first use, so that loading and deciding need only PyYAML.
_NAMES = {
    "audit.checking": ("Review", "check"),
    "audit.diffing": ("Difference", "diff"),
    "audit.estimates": ("Estimate",),
    "audit.evaluating": ("Evaluation", "evaluate"),
    "audit.recounting": ("recount",),
    "audit.reporting": ("Report", "report"),
    "audit.validating": ("Validation", "validate"),
    "audit.withholding": ("release",),
    "data.loading": ("read_table",),
    "errors": ("C45RulesError", "Notice"),
    "estimators": ("BoostedClassifier", "ForestClassifier", "RuleClassifier", "TreeClassifier"),
    "export.exporting": ("export_rules",),
    "induction.extracting": ("extract",),
    "induction.learning": ("learn",),
    "rules.evaluator": ("Decision",),
    "rules.explaining": ("Explanation", "explain"),
    "rules.loading": ("load",),
    "rules.model": ("Condition", "Evidence", "Group", "Input", "Otherwise", "Rule", "Target"),
    "rules.ruleset": ("RuleSet",),
    "trees.plotting": ("plot_tree",),
    "trees.regions": ("plot_regions",),
    "trees.tree": ("Tree",),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

# The same names, for type checkers and editors. A test keeps the two lists alike.
if TYPE_CHECKING:
    from c45rules.audit.checking import Review as Review
    from c45rules.audit.checking import check as check
    from c45rules.audit.diffing import Difference as Difference
    from c45rules.audit.diffing import diff as diff
    from c45rules.audit.estimates import Estimate as Estimate
    from c45rules.audit.evaluating import Evaluation as Evaluation
    from c45rules.audit.evaluating import evaluate as evaluate
    from c45rules.audit.recounting import recount as recount
    from c45rules.audit.reporting import Report as Report
    from c45rules.audit.reporting import report as report
    from c45rules.audit.validating import Validation as Validation
    from c45rules.audit.validating import validate as validate
    from c45rules.audit.withholding import release as release
    from c45rules.data.loading import read_table as read_table
    from c45rules.errors import C45RulesError as C45RulesError
    from c45rules.errors import Notice as Notice
    from c45rules.estimators import BoostedClassifier as BoostedClassifier
    from c45rules.estimators import ForestClassifier as ForestClassifier
    from c45rules.estimators import RuleClassifier as RuleClassifier
    from c45rules.estimators import TreeClassifier as TreeClassifier
    from c45rules.export.exporting import export_rules as export_rules
    from c45rules.induction.extracting import extract as extract
    from c45rules.induction.learning import learn as learn
    from c45rules.rules.evaluator import Decision as Decision
    from c45rules.rules.explaining import Explanation as Explanation
    from c45rules.rules.explaining import explain as explain
    from c45rules.rules.loading import load as load
    from c45rules.rules.model import Condition as Condition
    from c45rules.rules.model import Evidence as Evidence
    from c45rules.rules.model import Group as Group
    from c45rules.rules.model import Input as Input
    from c45rules.rules.model import Otherwise as Otherwise
    from c45rules.rules.model import Rule as Rule
    from c45rules.rules.model import Target as Target
    from c45rules.rules.ruleset import RuleSet as RuleSet
    from c45rules.trees.plotting import plot_tree as plot_tree
    from c45rules.trees.regions import plot_regions as plot_regions
    from c45rules.trees.tree import Tree as Tree
else:
    __all__ = ["__version__", *_HOMES]

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'c45rules' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"c45rules.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted(__all__)
