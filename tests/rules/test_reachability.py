from itertools import product
from random import Random

from c45rules.rules.reachability import RuleBoxes
from tests import generated


def test_a_search_finds_what_trying_every_piece_finds():
    found = set()
    for seed in range(150):
        boxes, random = RuleBoxes(generated.rule_set(seed).evaluator), Random(seed)
        pieces = [[1 << at for at in range(it.bit_length())] for it in boxes.any_row.values()]
        rows = [dict(zip(boxes.any_row, each, strict=True)) for each in product(*pieces)]
        last = len(boxes.boxes)
        met = {
            tuple(at for at, box in enumerate(boxes.boxes) if all(row[n] & box[n] for n in box))
            for row in rows
        }
        for _ in range(10):
            among, wanted = random.getrandbits(last + 1), random.getrandbits(last + 1)
            deciding = {next((at for at in each if among >> at & 1), last) for each in met}
            expected = any(wanted >> at & 1 for at in deciding)
            assert (boxes.can_reach(boxes.any_row, among, wanted) is not False) == expected
            found.add(expected)
    assert found == {False, True}
