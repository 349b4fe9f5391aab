"""Turn decision trees into short, ordered rule sets that people can audit, edit and run."""

# Each name is imported on first use, so that loading and deciding need only PyYAML.
lazy from c45rules.audit.drift import Drift as Drift
lazy from c45rules.audit.drift import monitor as monitor
lazy from c45rules.audit.evaluation import Evaluation as Evaluation
lazy from c45rules.audit.evaluation import evaluate as evaluate
lazy from c45rules.audit.metrics.estimates import Estimate as Estimate
lazy from c45rules.audit.page.builder import Report as Report
lazy from c45rules.audit.page.builder import report as report
lazy from c45rules.audit.page.flow_chart import card as card
lazy from c45rules.audit.review.checks import Review as Review
lazy from c45rules.audit.review.checks import check as check
lazy from c45rules.audit.review.counts import recount as recount
lazy from c45rules.audit.review.difference import Difference as Difference
lazy from c45rules.audit.review.difference import diff as diff
lazy from c45rules.audit.review.disclosure import release as release
lazy from c45rules.audit.review.examples import examples as examples
lazy from c45rules.audit.review.explanation import Explanation as Explanation
lazy from c45rules.audit.review.explanation import explain as explain
lazy from c45rules.audit.validation import Validation as Validation
lazy from c45rules.audit.validation import validate as validate
lazy from c45rules.data.loader import read_table as read_table
lazy from c45rules.errors import C45RulesError as C45RulesError
lazy from c45rules.errors import Notice as Notice
lazy from c45rules.estimators import BoostedClassifier as BoostedClassifier
lazy from c45rules.estimators import ForestClassifier as ForestClassifier
lazy from c45rules.estimators import RuleClassifier as RuleClassifier
lazy from c45rules.estimators import TreeClassifier as TreeClassifier
lazy from c45rules.export.writers import export_rules as export_rules
lazy from c45rules.induction.extraction import extract as extract
lazy from c45rules.induction.learner import learn as learn
lazy from c45rules.plots.regions import plot_regions as plot_regions
lazy from c45rules.plots.tree import plot_tree as plot_tree
lazy from c45rules.rules.evaluator import Decision as Decision
lazy from c45rules.rules.file.reader import load as load
lazy from c45rules.rules.model import Condition as Condition
lazy from c45rules.rules.model import Evidence as Evidence
lazy from c45rules.rules.model import Group as Group
lazy from c45rules.rules.model import Input as Input
lazy from c45rules.rules.model import Otherwise as Otherwise
lazy from c45rules.rules.model import Rule as Rule
lazy from c45rules.rules.model import Target as Target
lazy from c45rules.rules.ruleset import RuleSet as RuleSet
lazy from c45rules.trees.tree import Tree as Tree
lazy from c45rules.version import VERSION

__all__ = ["__version__"] + [name for name in dir() if name[0] != "_" and name != "VERSION"]
__version__ = VERSION
