"""Rule sets, their file and the evaluator. Only the standard library and PyYAML are used."""

# What the other layers use most. Each name is imported on first use.
lazy from c45rules.rules.bands import are_band_ends, banded, out_of_band
lazy from c45rules.rules.directions import breaches, recorded_directions
lazy from c45rules.rules.document import input_entry, logic_sha256, plain_value, to_document
lazy from c45rules.rules.evaluator import MISSING_MARKERS, NUMBER, Reader, as_text, folded
lazy from c45rules.rules.file.overwrite import check_output
lazy from c45rules.rules.file.reader import as_ruleset, load
lazy from c45rules.rules.model import SIDES, Condition, Group, Input, Label, Otherwise, Rule, Target
lazy from c45rules.rules.positive import leading_target, positive_position
lazy from c45rules.rules.reachability import RuleBoxes
lazy from c45rules.rules.ruleset import RuleSet
lazy from c45rules.rules.site import Entry, Site, at_site, read_site
lazy from c45rules.rules.text.phrases import counted_noun, listed, printable, row_count, value_words
