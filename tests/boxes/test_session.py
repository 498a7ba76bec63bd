from collections import Counter

import pytest

from tests.boxes.conftest import HARD, imported, rows
from workbench.findings.boxes import box_maps, building
from workbench.modes.groups.split import Split
from workbench.store.cases import results
from workbench.store.file import Store


def weak_nodes(cli, session, *flags):
    """Each weak node, with the group that most of its cases are from."""
    [found] = cli.json("boxes", session, *flags)
    with Store.open(session) as store:
        groups = {case.id: case.values["group"] for case in results.cases(store)}
    return [(Counter(map(groups.get, n["cases"])).most_common(1)[0][0], n) for n in found["nodes"] if n["kind"]]


@pytest.mark.model
def test_a_weak_topic_is_told_from_a_weak_special_case(cli, mapped):
    kinds = [(group, node["kind"], node["inside"]["total"]) for group, node in weak_nodes(cli, mapped)]
    assert sorted(kinds) == [("hard", "weak special case", 32), ("tax", "weak topic", 32)]
    printed = cli("boxes", mapped).stdout
    assert all(each in printed for each in ("2 weak", "tax", "breadth", "log of length"))


@pytest.mark.model
def test_a_node_becomes_a_mode_only_when_asked_and_is_tested_on_held_out_cases(cli, mapped):
    with Store.open(mapped) as store:
        assert not store.value("SELECT count(*) FROM modes")
    node = dict(weak_nodes(cli, mapped))["hard"]
    made = cli.json("boxes", mapped, "--promote", node["id"])["mode"]
    mode = next(each for each in cli.json("modes", mapped) if each["id"] == made)
    assert mode["status"] == "confirmed" and "held-out" in mode["why"] and "weak special case" in mode["title"]
    assert set(mode["cases"]) == set(node["cases"]) and 0 < mode["inside"]["total"] < 32
    assert "already" in cli("boxes", mapped, "--promote", node["id"], status=2).stderr
    assert "weak nodes are" in cli("boxes", mapped, "--promote", 0, status=2).stderr
    changes = cli.json("diff", mapped, imported(mapped.parent, "new.db", rows(fixed=True)))["modes"]
    assert next(each["change"] for each in changes if each["title"] == mode["title"]) == "fixed"


@pytest.mark.model
def test_a_node_that_needs_the_held_out_cases_to_be_weak_is_not_confirmed_by_them(cli, mapped):
    node = dict(weak_nodes(cli, mapped))["tax"]
    with Store.open(mapped) as store:
        split = Split.of(cases := results.cases(store))
        failing = {case.prompt for case in cases if case.id in node["cases"] and split.holds_out(case.group)}
    other = imported(mapped.parent, "other.db", [row | {"score": int(row["prompt"] not in failing)} for row in rows()])
    made = cli.json("boxes", other, "--promote", weak_nodes(cli, other)[0][1]["id"])["mode"]
    mode = next(each for each in cli.json("modes", other) if each["id"] == made)
    assert (mode["status"], mode["inside"]["total"]) == ("candidate", 0)


@pytest.mark.model
def test_two_sessions_share_one_map(cli, mapped, tmp_path):
    new = imported(tmp_path, "new.db", rows(fixed=True))
    after = {group: node["there"]["failed"] for group, node in weak_nodes(cli, mapped, "--against", new)}
    assert after == {"hard": 0, "tax": 32}
    cli("boxes", mapped, "--against", new, "-o", "map.html")
    assert "100% → 0%" in (tmp_path / "map.html").read_text()


@pytest.mark.model
def test_a_redacted_report_has_the_map_without_the_private_words(cli, mapped, tmp_path):
    cli("report", mapped, "-o", "r.html", "--redact", "income")
    page = (tmp_path / "r.html").read_text()
    assert 'class="outline"' in page and "<polyline" in page and "weak special case" in page
    assert "income" not in page


@pytest.mark.model
def test_neighbours_come_with_their_verdicts(cli, mapped):
    ids = {case["prompt"]: case["id"] for case in cli.json("cases", mapped)}
    plain, hard = "Write a story about a fox.", f"Write a story about a fox. {HARD}"
    for prompt, other, wanted in ((hard, plain, ["more general", "pass"]), (plain, hard, ["more specific", "fail"])):
        found = {each["prompt"]: each for each in cli.json("boxes", mapped, "--case", ids[prompt][:8])}
        assert [found[other]["relation"], found[other]["verdict"]] == wanted
        assert not any("tax" in each for each in found)


@pytest.mark.model
def test_too_few_cases_say_so_and_a_read_only_session_is_left_alone(cli, tmp_path):
    session = imported(tmp_path, "few.db", rows()[:9])
    before = session.read_bytes()
    with Store.open(session, read_only=True) as store:
        assert box_maps.read(building.in_memory(store))[0].nodes[0].rate.total == 9
    assert session.read_bytes() == before
    assert "Too few cases for a hierarchy" in cli("boxes", session).stderr


@pytest.mark.slow
def test_a_familys_rules_are_its_boxes(cli, probed):
    mode = next(each for each in cli.json("modes", probed) if each["status"] == "confirmed")
    node = next(each for each in cli.json("boxes", probed)[0]["nodes"] if each["mode"] == mode["id"])
    assert (node["kind"], node["parent"], node["title"]) == ("weak special case", 0, mode["rule"])
    found = cli.json("boxes", probed, "--case", mode["central"][0])
    assert {each["verdict"] for each in found if each["relation"] == "more general"} == {"pass"}


@pytest.mark.model
def test_a_probe_can_ask_the_most_specific_prompts_first(cli, server, write, tmp_path):
    listed = [{"prompt": row["prompt"], "reference": 1} for row in rows() if row["group"] in ("story", "hard")]
    flags = "--budget", 12, "--concurrency", 1, "--specific-first"
    cli("probe", "s.db", server.flags(), "--data", write("stories.jsonl", listed), *flags)
    with Store.open(tmp_path / "s.db") as store:
        asked = [each.case.prompt for each in results.first_results(store) if each.leaf and each.leaf.uniform]
    assert asked and all(HARD in prompt for prompt in asked)
