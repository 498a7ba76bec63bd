import pytest

from workbench.core.errors import WorkbenchError
from workbench.logs.scores.score_tables import read_scores


@pytest.mark.parametrize(
    "table",
    [
        "model,71,q7,other\nalpha,1,0.5,1\nbeta,0,,1\n",
        "model;71.0;q7\nalpha;TRUE;0,5\nbeta;0;n/a\n",
        "id,alpha,beta\n71,1,0\nq7,50%,\nother,1,1\n",
    ],
)
def test_a_score_table_is_read_either_way_round(write, table):
    assert read_scores(write("h.csv", table), {"71", "q7"}) == [{"71": 1, "q7": 0.5}, {"71": 0}]


def test_a_bad_score_is_named_with_its_row(write):
    with pytest.raises(WorkbenchError, match="row 3: the score '7' is not from 0 to 1"):
        read_scores(write("h.csv", "model,71\na,1\nb,7\n"), {"71"})
