from pathlib import Path

import pytest

from tests.groups.logs import answered


def test_a_log_that_is_mostly_unverified_leads_with_that(cli, imported):
    session = imported("s", answered("p" * 29 + "u" * 71))
    cli("report", session, "-o", "r.md")
    for text in (cli("status", session).stdout, Path("r.md").read_text()):
        assert text.index("71% of 100 cases are unverified") < text.index("29% (") < text.index("100% (")
        assert "'empty'" in text and "--max-tokens" in text
    assert cli.json("status", session)["right"]["value"] == pytest.approx(0.29)


@pytest.mark.slow
def test_a_limit_is_shared_among_files_and_leaves_the_rest_for_a_probe(cli, server, write):
    a, b = (
        write(f"{n}.jsonl", [{"prompt": f"What is {n} - {m}?", "reference": n - m} for m in range(40)])
        for n in (30, 70)
    )
    cli("baseline", "s.db", server.flags(), "--data", a, "--data", b, "--limit", 10)
    assert sorted(call.prompt.split()[2] for call in server.calls) == ["30"] * 5 + ["70"] * 5
    said = cli("probe", "s.db", "--budget", 40).stdout
    asked = {f"What is {n} - {m}?" for n in (30, 70) for m in range(40)} & {call.prompt for call in server.calls}
    assert len(asked) > 10 and "nothing new" not in said


@pytest.mark.parametrize(("reply", "symptom"), [("91", "wrong number"), ("9100", "wrong magnitude")])
def test_a_magnitude_is_wrong_only_when_it_is_far_out(cli, imported, reply, symptom):
    session = imported("s", [{"prompt": "How many?", "reference": 57, "response": reply}])
    assert cli.json("cases", session)[0]["symptom"] == symptom
