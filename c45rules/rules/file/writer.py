"""Write a rule set to its file."""

import json
from pathlib import Path

from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath, replacing
from c45rules.rules.document import to_document
from c45rules.rules.file.overwrite import check_output, json_text, with_checksum
from c45rules.rules.file.reader import load
from c45rules.rules.file.syntax import MAX_BYTES
from c45rules.rules.file.yaml_emitter import to_yaml
lazy from c45rules.rules.ruleset import RuleSet


def save(rules: RuleSet, path: StrPath, force: bool = False) -> None:
    as_json = Path(path).suffix.lower() == ".json"
    content = file_content(rules, as_json)
    try:
        check_output(path, "a rule file", keeping=rules.comments)
    except C45RulesError:
        existing = _if_same_but_for_counts(path, rules)
        if not force and existing != rules:
            raise
        if existing and not as_json:
            # The person's edits live on only here. A checksum would let `learn` write over them.
            content = to_yaml(rules).encode()
    with replacing(path) as draft:
        draft.write_bytes(content)


def to_json(rules: RuleSet) -> str:
    """The same structure as the YAML. Classes that are not text become text where they are keys."""
    return json_text(to_document(rules))


def file_content(rules: RuleSet, as_json: bool = False) -> bytes:
    """The bytes of the rule file, unless `load` would refuse them."""
    text = json.dumps(to_document(rules), ensure_ascii=False)
    try:
        text.encode()
    except UnicodeEncodeError as error:
        near = text[max(error.start - 20, 0) : error.end + 20]
        raise C45RulesError(f"The rules hold text that is not valid Unicode: {near!a}.") from None
    content = to_json(rules).encode() if as_json else with_checksum(to_yaml(rules).encode())
    if len(content) > MAX_BYTES:
        raise C45RulesError(
            f"The rule file would pass the limit of {MAX_BYTES // 10**6} MB. "
            "Learn fewer rules (max_rules), or leave out inputs with very many levels."
        )
    return content


def _if_same_but_for_counts(path: StrPath, rules: RuleSet) -> RuleSet | None:
    """The rule set in the file, if it has the logic, words and comments of `rules`."""
    try:
        existing = load(path)
    except C45RulesError:
        return None
    if (existing.n_rules, existing.target) != (rules.n_rules, rules.target):
        return None
    recounted = existing.with_counts(rules.counts, **vars(rules.evidence))
    return existing if recounted == rules and existing.comments == rules.comments else None
