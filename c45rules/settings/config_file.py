"""Settings from a YAML file. Its keys are the keywords of `learn`, read by their declared kind."""

from os import PathLike
from typing import Any

from c45rules.errors import C45RulesError
from c45rules.rules.file.syntax import FLAG_WORDS, Node, parse, read_file
from c45rules.settings.fields import checked, find_setting


def read_config(path: str | PathLike[str], settings_class: type) -> dict[str, Any]:
    """The keywords that a config file sets, checked against `settings_class`."""
    return read_file(path, lambda text: _keywords(parse(text), settings_class))


def _keywords(root: Node, settings_class: type) -> dict[str, Any]:
    if not (root.is_null or isinstance(root.value, dict)):
        raise root.fault("Expected lines of setting: value, such as max_rules: 5.")
    entries = {} if root.is_null else root.value
    return dict(_keyword(settings_class, *entry) for entry in entries.items())


def _keyword(settings_class: type, key: str, node: Node) -> tuple[str, Any]:
    name = key.replace("-", "_")
    try:
        value = _value(node, find_setting(settings_class, name).metadata["kind"].form)
        checked(settings_class, {name: value})
    except C45RulesError as error:
        raise node.fault(error) from None
    return name, value


def _value(node: Node, form: str) -> Any:
    if node.is_null:
        return None
    if form == "list" and isinstance(node.value, list):
        return [_value(each, "text") for each in node.value]
    if isinstance(node.value, str) and form in ("text", "list", "flag"):
        return FLAG_WORDS.get(node.value.lower(), node.value) if form == "flag" else node.value
    return node.untyped(as_written=form in ("mapping", "site"))
