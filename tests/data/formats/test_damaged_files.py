"""Damaged files give a table or a message of ours, and never another exception."""

import os
import random

import pytest

from c45rules import C45RulesError, read_table
from c45rules.data.io.chunks import read_chunks
from tests.data.formats.test_arff import HEADER
from tests.data.formats.test_c45_names import C50_CASES, C50_NAMES
from tests.data.tables import load, written

ROUNDS = int(os.environ.get("C45RULES_FUZZ_ROUNDS", "150"))
CSV = 'Title\n\nx,seen,kind,y\n1.5,2020-01-31,u,a\n<0.1,,"v, w",b\n?,2021-02-03,u,a\n'
SAMPLES = [
    {"t.csv": CSV},
    {"t.csv": "x;seen;ok;y\n1.234,5;31.01.2020;true;1\n>9000;01.02.2021;false;2\n3;;;1\n"},
    {"t.jsonl": '{"x": 1, "k": ["u"], "y": "a"}\n{"x": "<1", "k": null, "y": "b"}\n'},
    {"t.arff": HEADER + "1.5,'b c',02/01/1970,a\n{1 unused, 2 ?}\n"},
    {"t.data": C50_CASES, "t.names": C50_NAMES},
]
PIECES = [
    *",;:.|\\\"'{}[]%?<>=-+@# \t\n\r\0",
    *("0", "99", "1e999", "inf", "NA", "y", "é", "İ", "≤", "²", "\u2028", "\ufeff", "\x1f"),
    *("\\ud800", "date", "label", "[ordered]", "@data", "9999", "yyyy", "True"),
]


def damaged(text, generator):
    for _ in range(generator.choice([0, 1, 1, 2, 5])):
        start = generator.randrange(len(text) + 1)
        end = start + generator.choice([0, 0, 1, 3, 20])
        text = text[:start] + generator.choice([*PIECES, "", text[start:end] * 2]) + text[end:]
    content = bytearray(text.encode())
    if content and generator.random() < 0.05:
        content[generator.randrange(len(content))] = generator.randrange(256)
    return bytes(content)


@pytest.mark.filterwarnings("ignore::c45rules.Notice")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: next(iter(sample)))
def test_only_our_own_errors_come_out(sample, tmp_path):
    generator, outcomes = random.Random(0), set()
    target = None if "t.names" in sample else "y"
    for _ in range(ROUNDS):
        files = {name: damaged(text, generator) for name, text in sample.items()}
        path, *_ = [written(tmp_path, content, name) for name, content in files.items()]
        for read in (
            lambda p: str(load(p, target).summary),
            read_table,
            lambda p: [*read_chunks(p)],
        ):
            try:
                read(path)
                outcomes.add("read")
            except C45RulesError:
                outcomes.add("refused")
            except Exception as error:
                error.add_note(repr(files))
                raise
    assert outcomes == {"read", "refused"}
