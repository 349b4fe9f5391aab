"""Find the comments of a rule file, and what each stands beside, so that saving can keep them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from c45rules.rules.file.syntax import Node, events, is_json
from c45rules.rules.model import Group

# The last line of a file that we write. It is not the user's comment.
CHECKSUM_PREFIX = "# c45rules checksum, to notice edits: "

Place = tuple[Any, ...]


class Comment(NamedTuple):
    """A comment above the entry at `place`, or at the end of its line. () is the file's end."""

    text: str
    place: Place
    column: int
    ends_line: bool


def find_comments(text: str) -> Iterator[tuple[int, int, str, bool]]:
    """The line, column and text of each comment, and whether it follows something else."""
    lines = text.splitlines()
    marked = [
        at for at, line in enumerate(lines) if "#" in line and not line.startswith(CHECKSUM_PREFIX)
    ]
    if not marked or is_json(text):
        return
    starts = {}  # For each line, the column after its last scalar. Only there can a comment start.
    for event in events(text):
        if getattr(event, "value", None) or getattr(event, "style", None):
            start, end = event.start_mark, event.end_mark
            starts.update({at: len(lines[at]) for at in range(start.line, end.line)})
            starts[end.line] = end.column
            if event.style in ("|", ">"):
                starts[start.line] = start.column
    for at in marked:
        if (column := lines[at].find("#", starts.get(at, 0))) >= 0:
            yield at + 1, column, lines[at][column:].rstrip(), bool(lines[at][:column].strip())


def placed_comments(text: str, root: Node, groups: Sequence[Group]) -> tuple[Comment, ...]:
    if not (found := list(find_comments(text))):
        return ()
    paths = dict(reversed([*_entries(root, ())]))  # The first entry of each line.
    lines = sorted(paths)
    comments = []
    for line, column, words, ends_line in found:
        at = bisect_left(lines, line + 1) - 1 if ends_line else bisect_left(lines, line)
        path = paths[lines[max(at, 0)]] if at < len(lines) else ()
        comments.append(Comment(words, place_of(path, groups), column, ends_line))
    return tuple(comments)


def _entries(node: Node, path: Place) -> Iterator[tuple[int, Place]]:
    if not isinstance(node.value, str):
        children = node.value.items() if isinstance(node.value, dict) else enumerate(node.value)
        for key, child in children:
            yield child.line, (*path, key)
            yield from _entries(child, (*path, key))


def place_of(path: Place, groups: Sequence[Group]) -> Place:
    """A path of keys and indexes, but by id within a rule, so that comments move with it."""
    if len(path) >= 4 and path[0] == "groups" and path[2] == "rules":
        return ("groups", groups[path[1]].rules[path[3]].id, *path[4:])
    return path
