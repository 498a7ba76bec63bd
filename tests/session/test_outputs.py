"""Reports and exports."""

import csv
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.server import drops_minus
from workbench.core.profile import MeasuredCase, Profile, Weights
from workbench.core.statistics.stats import Rate
from workbench.report import markdown
from workbench.report.blocks import Heading, Items, Paragraph, Table, Verbatim, Versus
from workbench.sandbox import rules
from workbench.session.sharing import redaction
from workbench.store import profiles
from workbench.store.cases import results
from workbench.store.file import Store

HOSTILE = "<script>alert(1)</script> <img src=x onerror=alert(1)> ![a](//x.invalid) ``` | *b* @team \x1b[2J"
AWKWARD = [
    {"prompt": "=1+1", "reference": "=2", "response": "@SUM(A1)"},
    {"prompt": "What is 1 - 6?", "reference": -5, "response": "-5", "kind": "sum"},
    {"prompt": "'+quoted, with\na line", "reference": ["a", "b"], "response": "+cmd|' /C calc'!A0"},
    {"prompt": "Pick one.", "options": ["x", "y"], "reference": "B", "response": "(B)"},
    {"prompt": "Code?", "reference": "007", "response": "cut", "finish_reason": "length"},
    {
        "prompt": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi?"}],
        "reference": "no",
        "response": "yes",
    },
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def probed(cli, serve, family):
    server = serve(lambda call: f"{HOSTILE} Mail kim@corp.example.\n{drops_minus(call)}")
    system = ("--system", f"Write to kim@corp.example. {HOSTILE}")
    cli("baseline", "s.db", server.flags(), *system, "--family", family, "--limit", 40)
    cli("probe", "s.db", "--budget", 200)
    cli("hypothesis", "s.db", HOSTILE, "--mode", 1, "--budget", 30)
    return Path("s.db")


@pytest.mark.slow
def test_a_report_can_be_audited_and_runs_nothing(cli, probed):
    (mode,), before = cli.json("modes", probed), probed.read_bytes()
    for name in ("r.html", "r.md"):
        cli("report", probed, "-o", name)

    page, rendered = Page(Path("r.html").read_text()), Page(MarkdownIt("js-default").render(Path("r.md").read_text()))
    for each in (page, rendered):
        assert not each.tags & {"script", "img", "link", "iframe"} and "\x1b" not in each.text
        for wanted in (mode["rule"], "<script>alert(1)</script>", "Method", "supported", "workbench probe s.db"):
            assert wanted in each.text
    assert "svg" in page.tags and all(value.startswith("#") for name, value in page.attributes if name == "href")
    assert probed.read_bytes() == before


@pytest.mark.parametrize("text", [HOSTILE, "2*3*4 a_b_c _x_", "# no", "- no", "1. no", "> no", "&amp; \\ $x$ ~~y~~"])
def test_text_stays_text_in_markdown(text):
    blocks = [Heading(text), Paragraph(text), Items([text]), Table([("h",), (text,)]), Verbatim(text)]
    blocks.append(Versus(text, "", [("a", [("x", True)]), ("b", [("y", True)])]))

    page = Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown.written(blocks)))
    assert page.text.count(text.replace("\x1b", "\\x1b")) == len(blocks)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_an_export_loads_again_as_the_same_cases(cli, write, name):
    cli("import", "a.db", write("d.jsonl", AWKWARD))
    cli("export", "a.db", "-o", name)
    cli("import", "b.db", name)

    def essence(session):
        return [(c["id"], c["response"], c["verdict"], c["values"].get("kind")) for c in cli.json("cases", session)]

    assert essence("b.db") == essence("a.db")


def test_an_export_has_what_inspect_reads_and_no_formula(cli, write):
    cli("import", "a.db", write("d.jsonl", AWKWARD))
    cli("export", "a.db", "-o", "out.csv")
    cli("export", "a.db", "-o", "out.jsonl")

    cells = [cell for row in csv.reader(Path("out.csv").read_text().splitlines(keepends=True)) for cell in row]
    assert [cell for cell in cells if re.match(r"[=+@-]", cell) and cell != "-5"] == []
    rows = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [row["target"] for row in rows] == ["=2", "-5", ["a", "b"], "B", "007", "no"]
    assert rows[3]["input"] == "Pick one.\n(A) x\n(B) y" and rows[5]["input"] == AWKWARD[5]["prompt"]


@pytest.mark.slow
def test_new_draws_a_copy_and_redaction(cli, probed):
    (mode,), known = cli.json("modes", probed), cli.json("cases", probed)

    cli("export", probed, "-o", "new.jsonl", "--mode", mode["id"], "--draws", 15)
    rows = [json.loads(line) for line in Path("new.jsonl").read_text().splitlines()]
    assert len({row["id"] for row in rows} - {case["id"] for case in known}) == 15
    assert all(rules.holds(mode["rule"], [row["metadata"] | {"answer": row["reference"]} for row in rows]))

    cli("export", probed, "-o", "copy.db")
    assert cli.json("cases", "copy.db") == known
    assert "never overwritten" in cli("export", probed, "-o", probed, status=2).stderr

    for name in ("m.db", "m.csv", "m.jsonl", "m.html", "m.md"):
        cli("report" if name in ("m.html", "m.md") else "export", probed, "-o", name, "--redact", r"\w+@corp\.\w+")
        assert b"corp.example" not in Path(name).read_bytes() and b"redacted" in Path(name).read_bytes()
    assert cli.json("modes", "m.db")[0]["rule"] == mode["rule"]


def test_overlapping_patterns_leave_nothing():
    assert redaction.mask_of(["Ann", "Anna Lee", "x*"])("to Anna Lee.") == "to [redacted]."


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["report", "-o", "r.pdf"], "End it in .html"),
        (["export", "-o", "nowhere/x.csv"], "folder does not exist"),
        (["export", "-o", "x.csv", "--redact", "("], "is not valid"),
        (["export", "-o", "x.csv", "--filter", "tag:none"], "no such cases"),
        (["export", "-o", "x.csv", "--draws", "3"], "--mode ID"),
    ],
)
def test_bad_requests_write_nothing(cli, write, tmp_path, arguments, said):
    cli("import", "a.db", write("d.jsonl", AWKWARD))

    assert said in cli(arguments[0], "a.db", *arguments[1:], status=2).stderr
    assert not [*tmp_path.glob("*x.csv*"), *tmp_path.glob("*.pdf")]


def test_a_redacted_copy_hides_the_names_of_a_profiles_dimensions(cli, imported):
    rows = [{"prompt": f"Question {n}", "score": n % 2, "customer": "acme"} for n in range(4)]
    with Store.open(Path(imported("s", rows))) as store:
        probes = [MeasuredCase(case.id, "acme", 1, {}) for case in results.cases(store)]
        profiles.save(
            store, Profile(probes, {"acme": ["s"]}, Weights({}), False, Rate()), {"acme": results.cases(store)}
        )
    cli("export", "s.db", "-o", "copy.db", "--redact", "acme")
    assert b"acme" not in Path("copy.db").read_bytes()
    with Store.open(Path("copy.db")) as copy:
        assert [(each.name, len(each.probes)) for each in profiles.read(copy).dimensions] == [("[redacted]", 4)]
