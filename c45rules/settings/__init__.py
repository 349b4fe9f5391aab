"""Each setting, declared once with its default and help text."""

# What the other layers use most. Each name is imported on first use.
lazy from c45rules.settings.audit import ApplySettings, ReleaseSettings, ValidateSettings
lazy from c45rules.settings.costs import cost_by_input, cost_matrix, find_class, find_input
lazy from c45rules.settings.data import ReadSettings
lazy from c45rules.settings.fields import checked, without_idle
lazy from c45rules.settings.rules import LearnSettings, RuleSettings
lazy from c45rules.settings.trees import BoostSettings, GrowingSettings, PlotSettings, TreeSettings
