import pickle
from dataclasses import field, replace

from symprior.core.records import record


@record
class Pair:
    first: int
    second: tuple = ()
    note: str = field(default="", compare=False, repr=False)


@record
class Other:
    first: int
    second: tuple = ()


def test_a_record_is_a_value():
    pair = Pair(1, (2,), note="aside")
    assert pair == Pair(1, (2,)) == pickle.loads(pickle.dumps(pair))
    assert len({pair, Pair(1, (2,)), replace(pair, first=3)}) == 2
    assert pair != Other(1, (2,))
    assert repr(pair) == "Pair(first=1, second=(2,))"
