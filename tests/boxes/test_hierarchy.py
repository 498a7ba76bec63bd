from itertools import combinations, product

import numpy as np
import pytest

from workbench.boxes import curves, hierarchy, nesting, sne, weak
from workbench.boxes.geometry import Boxes
from workbench.boxes.titles import titles
from workbench.boxes.tree import Span


def grouped(groups, each):
    """Each group pushes in its own wall, and every prompt adds a little of its own."""
    pushes = np.random.default_rng(0).uniform(0, 0.02, (groups * each, 64)).astype(np.float32)
    pushes[np.arange(groups * each), np.arange(groups * each) % groups] += 1
    return Boxes(pushes)


@pytest.mark.parametrize("block", [800, 50])
def test_like_boxes_form_nodes_whether_or_not_they_are_split_into_blocks(block, monkeypatch):
    monkeypatch.setattr(hierarchy, "_BLOCK", block)
    order, spans = hierarchy.tree(hierarchy.merges(grouped(8, 30)))
    assert sorted(order) == list(range(240))
    nodes = [set(order[span.start : span.stop]) for span in spans]
    assert all(set(range(group, 240, 8)) in nodes for group in range(8))


def test_identical_boxes_still_make_a_tree(monkeypatch):
    monkeypatch.setattr(hierarchy, "_BLOCK", 50)
    order, _ = hierarchy.tree(hierarchy.merges(Boxes(np.zeros((300, 8), dtype=np.float32))))
    assert sorted(order) == list(range(300))


def test_a_planted_node_is_found_once_and_chance_finds_next_to_nothing():
    order, spans = hierarchy.tree(hierarchy.merges(grouped(8, 40)))
    rng, planted = np.random.default_rng(1), np.array(order) % 8 == 3
    failed = (rng.random(320) < np.where(planted, 0.9, 0.1)).astype(float)
    [found] = weak.weak_nodes(spans, weak.Outcomes(failed))
    assert list(range(spans[found].start, spans[found].stop)) == np.flatnonzero(planted).tolist()
    assert sum(bool(weak.weak_nodes(spans, weak.Outcomes(rng.permutation(failed)))) for _ in range(100)) <= 5
    assert not any(weak.weak_nodes(spans, weak.Outcomes(np.full(320, each))) for each in (0.0, 1.0, np.nan))


@pytest.mark.slow
def test_the_layout_keeps_the_order_of_volumes_and_puts_like_boxes_near():
    pushes = np.zeros((6, 32), dtype=np.float32)
    for at in range(6):
        pushes[at, [at % 2, 4 + at]] = 3, 0.5 * at
    [rects] = np.array(sne.lay_out([sne.siblings(Boxes(pushes), range(6))]))
    assert (np.diff(rects[:, 2] * rects[:, 3]) < 0).all()
    assert rects.min() >= 0 and (rects[:, :2] + rects[:, 2:]).max() <= 1.001
    centres, apart = rects[:, :2] + rects[:, 2:] / 2, {True: [], False: []}
    for a, b in combinations(range(6), 2):
        assert (abs(centres[a] - centres[b]) >= (rects[a, 2:] + rects[b, 2:]) / 2 - 0.001).any()
        apart[a % 2 == b % 2].append(np.linalg.norm(centres[a] - centres[b]))
    assert np.mean(apart[True]) < np.mean(apart[False])


def test_a_sigmoid_beats_one_rate_only_when_the_measure_matters():
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    passed = (rng.random(600) < 1 / (1 + np.exp(-2 * x))).astype(float)
    telling, idle, constant = (curves.curve("x", each, passed) for each in (x, rng.permutation(x), np.ones(600)))
    assert telling.error < 0.7 * telling.flat_error and telling.gap < 0.06
    assert idle.error == pytest.approx(idle.flat_error, rel=0.02) == constant.error


def test_a_rule_is_never_nested_in_one_that_it_can_leave():
    single = ["a < 3", "a <= 3", "3 > a", "a > 1", "a >= 1", "1 <= a < 4", "a == 2", "a != 3", "a in [1, 2]", "a < b"]
    rules = ["True", *single, *(f"{x} {joint} {y}" for x, y in combinations(single[::3], 2) for joint in ("and", "or"))]
    points = list(product(np.arange(0, 5, 0.5), repeat=2))
    covers = {rule: {(a, b) for a, b in points if eval(rule)} for rule in rules}
    assert all(
        covers[inner] <= covers[outer] for inner, outer in product(rules, rules) if nesting.implies(inner, outer)
    )


def test_each_rule_goes_in_the_narrowest_that_holds_it():
    rules = [
        "10 <= a < 20 and unit == 'kg'",
        "True",
        "a >= 5",
        "a > 7 and unit in ['kg', 'g']",
        "b < a",
        "5 <= a",
        "a <",
    ]
    assert nesting.parents(rules) == [3, None, 1, 5, 1, 2, None]


def test_a_node_is_named_by_whole_words_that_set_it_apart():
    prompts = [*["My parcel hasn't come."] * 3, *["My card was declined."] * 3]
    assert titles(prompts, [Span(None, 0, 6), Span(0, 0, 3), Span(0, 3, 6)])[1:] == ["come, parcel", "card, declined"]
