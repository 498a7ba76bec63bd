import pytest

from workbench.core.errors import WorkbenchError
from workbench.experiments import statements


def test_the_built_in_table_pairs_every_statement():
    twins = statements.read_twins(statements.DEFAULT)
    assert 2 * len(twins) == len(statements.DEFAULT.read_text().splitlines()) - 1
    assert statements.shared_start(twins[0]) == "The capital of France is"


def test_twins_are_found_in_any_order(write):
    rows = (
        "statement,label\nIce is hot.,false\nThe sea is wet.,1\nIce is cold.,true\nThe sea is dry.,0\nNo twin here.,1"
    )
    assert statements.read_twins(write("s.csv", rows)) == [
        ("The sea is wet.", "The sea is dry."),
        ("Ice is cold.", "Ice is hot."),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("statement,label\nIce is cold.,maybe", "label of 1 or 0"), ("statement,label\nIce is cold.,1", "begin alike")],
)
def test_a_bad_table_is_refused(write, rows, message):
    with pytest.raises(WorkbenchError, match=message):
        statements.read_twins(write("s.csv", rows))


def pairs(name, shift, longer=0):
    return [({name: n, "length": n % 5}, {name: n + shift, "length": n % 5 + longer}) for n in range(200)]


@pytest.mark.parametrize(
    ("shift", "longer", "outcome"),
    [(80, 0, "supported"), (0, 0, "refuted"), (-80, 0, "refuted"), (80, 9, "inconclusive")],
)
def test_a_cascade_must_raise_entropy_and_beat_length(shift, longer, outcome):
    assert statements.conclude("cascade", pairs("continuation entropy", shift, longer)).outcome == outcome


def test_a_trace_counts_in_either_direction_and_without_attention():
    assert statements.conclude("forced", pairs("hidden norm", -80)).outcome == "supported"


def test_probability_counts_the_pairs_that_the_false_statement_wins():
    names = ("summed log-probability", "mean log-probability")
    measured = [(dict.fromkeys(names, 0), dict(zip(names, (n < 20, n < 30), strict=True))) for n in range(100)]
    measured = [(true, {name: 1 if wins else -1 for name, wins in false.items()}) for true, false in measured]
    finding = statements.conclude("probability", measured)
    assert finding.outcome == "supported" and "20.0% by summed log-probability and 30.0% by mean" in finding.summary


@pytest.mark.parametrize(("reworded", "outcome"), [(0.1, "supported"), (5, "refuted")])
def test_truth_must_move_a_signal_more_than_rewording(reworded, outcome):
    measured = [[{"hidden norm": value} for value in (0, 1, reworded, -reworded)]] * 40
    assert statements.conclude("paraphrase", measured).outcome == outcome
