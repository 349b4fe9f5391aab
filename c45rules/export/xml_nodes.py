"""Build and write the XML of PMML and DMN."""

import re
from html import unescape
from xml.etree.ElementTree import Element, indent, tostring

from c45rules.errors import C45RulesError

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MISREAD = re.compile(r"(?<=>)(?=[^<>]*</Constant>)[^<>]*[&\]][^<>]*")


def node(tag: str, /, *content: Element | str, **attributes: str) -> Element:
    """An element with either children or one text."""
    element = Element(tag, attributes)
    element.text = next((each for each in content if isinstance(each, str)), None)
    element.extend([each for each in content if isinstance(each, Element)])
    return element


def to_xml(root: Element) -> str:
    indent(root)
    text = tostring(root, encoding="unicode")
    if found := _FORBIDDEN.search(text):
        near = text[max(found.start() - 30, 0) : found.end() + 30].strip()
        raise C45RulesError(
            f"XML cannot hold the character {found[0]!r}, near {near!r}. "
            "Remove it from the rule file, or export to SQL or Python."
        )
    # PyPMML misreads a Constant that is empty, or holds an entity or bracket, outside CDATA.
    text = re.sub("(<Constant [^>]*) />", r"\1><![CDATA[]]></Constant>", text)
    text = _MISREAD.sub(lambda found: f"<![CDATA[{unescape(found[0])}]]>", text)
    # A parser would read a bare carriage return as a line feed.
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + text.replace("\r", "&#13;") + "\n"
