from collections import Counter
from dataclasses import dataclass

from workbench.search.tree import Tree


@dataclass
class Constant:
    value: float | None

    def promise(self):
        return self.value


def tree_of(**promises):
    tree = Tree()
    for name, promise in promises.items():
        tree.root.grow(name, "source").grow("macro", "macro", arm=Constant(promise))
    return tree


def picks(tree, count):
    chosen = Counter()
    for _ in range(count):
        if leaf := tree.select(lambda _: True):
            leaf.depart()
            chosen[leaf.parent.key] += 1
    return chosen


def test_calls_in_flight_spread_concurrent_selections():
    assert picks(tree_of(a=0.5, b=0.5, c=0.5), 30) == {"a": 10, "b": 10, "c": 10}


def test_promise_earns_more_calls_but_never_all():
    chosen = picks(tree_of(rich=0.06, poor=0.01, spent=None), 200)
    assert chosen["rich"] > 5 * chosen["poor"] > 0 == chosen["spent"]


def test_focus_and_pruning():
    tree = tree_of(a=0.9, ab=0.1, c=0.1)
    tree.steer({"c": "focus"})
    assert picks(tree, 5) == {"c": 5}
    tree.steer({"a": "pruned"})
    assert "a" not in (chosen := picks(tree, 5)) and chosen["ab"]
