from dataclasses import replace

import pytest

from workbench.core.records import Case, Label, Reply, Result, Verdict


def test_a_case_id_depends_on_content_alone():
    case = Case("What is 3 + 4?", 7)
    assert {case.id, Case(case.prompt, "7", source="other", values={"a": 3}).id, Case(case.prompt, [7]).id} == {case.id}
    assert len({case.id, replace(case, reference=8).id, replace(case, options=("7", "8")).id}) == 3


def test_options_are_lettered():
    assert Case("Which?", "B", options=("cat", "dog")).text == "Which?\n(A) cat\n(B) dog"


@pytest.mark.parametrize(
    ("label", "verdict"), [(None, "unverified"), (Label.UPHELD, "fail"), (Label.OVERRULED, "pass")]
)
def test_a_label_overrides_the_check(label, verdict):
    assert Result(Case("?"), Reply("!"), Verdict("unverified", "doubtful"), label).verdict == verdict
