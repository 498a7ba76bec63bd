"""The small sessions that each release records: every kind of run, finished and paused."""

import contextlib
import json
import time
from dataclasses import dataclass
from pathlib import Path

from tests.boxes.conftest import rows as tasks
from tests.conftest import DIFFERENCE, Cli
from tests.generate import scripted
from tests.server import Said, Server, arithmetic, drops_minus
from workbench.app.handle import OpenSession
from workbench.app.modes import mode_edits, promotion
from workbench.findings.boxes import box_maps
from workbench.runs.ask import AskOne, edited
from workbench.runs.find_modes import FindModes
from workbench.runs.retest import Retest
from workbench.store import modes
from workbench.store.cases import results
from workbench.store.file import Store
from workbench.worker.main import work

_FIRST_PORT = 28410  # a reply's key covers its endpoint, so each scene has a port of its own


def model(call):
    """Every scripted model, told apart by name. A reply depends on nothing but its request."""
    name, answer = call.body["model"], arithmetic(call.prompt)
    if name == "generator":
        return scripted.ScriptedGenerator()(call)
    if name == "judge":
        return '{"verdict": "pass", "reason": "It answers the question."}'
    if answer is None:
        return scripted.target(call)
    if name == "next":
        return f"The answer is {answer + (answer > 700)}."
    if call.system:
        return f"The answer is {answer}."
    return Said(drops_minus(call), confidence=0.6 if answer < 0 else 0.9)


def write_inputs():
    """Writes the files that the scenes name into the current folder."""
    sums = [
        {"prompt": f"What is {a} - {b}?", "reference": a - b, "kind": "big" if b > a else "small"}
        for a in range(20, 32)
        for b in range(0, 40, 3)
    ]
    chats = [
        {
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "Is it raining?"},
                {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "sky", "arguments": "{}"}}]},
                {"role": "tool", "tool_call_id": "1", "content": "dry"},
                {"role": "user", "content": f"What is {a} - 5?"},
            ],
            "reference": a - 5,
        }
        for a in range(8)
    ]
    quiet = "It is a quiet place by the sea."
    essays = [{"prompt": f"Describe town {n}.", "reference": quiet, "response": "Calm."} for n in range(4)]
    topics = [{"prompt": row["prompt"], "response": "Done.", "score": int(row["group"] != "food")} for row in tasks()]
    files = {"sums": sums, "chats": chats, "essays": essays, "topics": topics}
    for name, rows in (files | {"tasks": tasks(), "problems": scripted.seeds(40)}).items():
        Path(f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    Path("difference.toml").write_text(DIFFERENCE)


def in_app(plan):
    """A step that only the app offers."""

    def step():
        with Store.open(Path("s.db")) as store:
            plan(store)
        work(Path("s.db"))

    return step


ask = in_app(lambda store: AskOne.plan(store, edited(results.cases(store)[0], "What is 3 - 8?", "-5")))
find_modes = in_app(FindModes.plan)
redraw = in_app(lambda store: mode_edits.redraw(OpenSession(store), modes.every(store)[0], "b > a + 20"))
retest = in_app(lambda store: Retest.plan(store, modes.every(store)[0], 64))
promote = in_app(lambda store: promotion.promote(OpenSession(store), box_maps.read(store)[0].weak[0]))


@dataclass(frozen=True)
class Scene:
    """Commands that make `s.db`. `@m` stands for the options that name the model `m`."""

    steps: tuple
    reads: tuple = ()  # commands whose `--json` is recorded too
    pause: tuple = ()  # the last step is stopped in this phase, after this many calls in it
    is_planned: bool = True  # whether the cases left to ask are fixed by then


BASELINE = "baseline s.db @m --family difference.toml --limit 120"
PROBE = "probe s.db @m --family difference.toml --budget 200"
REPLAY = (PROBE.replace("s.db", "old.db"), "replay old.db s.db --model openai/next")
GENERATE = "probe s.db @m @generator --data problems.jsonl --budget 240"
SELECT = "baseline s.db @m --data sums.jsonl --select 40 --adaptive"
ASSESS = "assess s.db @m --data sums.jsonl --probes 12"
REGION = "hypothesis s.db Negatives --in difference --rule a<b --budget 40"
INTERVENTION = "hypothesis s.db Examples --in difference --rule a<b --with-examples 2 --budget 60"
KNOWLEDGE = "hypothesis s.db Signs --in difference --rule a<b --prerequisite 1-2?=>-1 --budget 30"
SIGNS = "signs s.db --budget 200"
SCENES = {
    "baseline": Scene((BASELINE.replace("120", "400"), f"{BASELINE} --repeats 2", ask, find_modes)),
    "chats": Scene(("baseline s.db @m --data chats.jsonl",)),
    "recheck": Scene(("import s.db essays.jsonl @judge", "recheck s.db")),
    "probe": Scene((PROBE, redraw, retest)),
    "probe-data": Scene(("probe s.db @m --data sums.jsonl --budget 200", "hypothesis s.db Again --mode 1")),
    "generator": Scene((GENERATE,)),
    "select": Scene((SELECT,)),
    "assess": Scene((ASSESS,), reads=(ASSESS,)),
    "replay": Scene(REPLAY, reads=("diff old.db s.db",)),
    "experiments": Scene((BASELINE, REGION, INTERVENTION, KNOWLEDGE)),
    "internals": Scene(("internals s.db --model local/distilbert/distilgpt2 --pairs 8",)),
    "signs": Scene((BASELINE, SIGNS), reads=(SIGNS,)),
    "boxes": Scene(("import s.db tasks.jsonl", "modes s.db", "boxes s.db", promote), reads=("boxes s.db",)),
    "topics": Scene(
        ("import old.db topics.jsonl", "modes old.db", "import s.db tasks.jsonl", "hypothesis old.db Recipes --mode 1"),
        reads=("modes old.db", "diff old.db s.db"),
    ),
    "paused-baseline": Scene((BASELINE,), pause=("asking", 50)),
    "paused-chats": Scene(("baseline s.db @m --data chats.jsonl",), pause=("asking", 4)),
    "paused-search": Scene((PROBE,), pause=("searching", 60), is_planned=False),
    "paused-confirming": Scene((PROBE,), pause=("confirming", 5), is_planned=False),
    "paused-generator": Scene((GENERATE,), pause=("searching", 40), is_planned=False),
    "paused-select": Scene((SELECT,), pause=("asking", 25)),
    "paused-assess": Scene((ASSESS,), pause=("asking", 30)),
    "paused-replay-asking": Scene(REPLAY, pause=("asking the old cases", 50), is_planned=False),
    "paused-replay-testing": Scene(REPLAY, pause=("testing the old modes", 10), is_planned=False),
    "paused-replay-searching": Scene(REPLAY, pause=("searching", 1), is_planned=False),
    "paused-intervention": Scene((BASELINE, INTERVENTION), pause=("testing", 20)),
    "paused-signs": Scene((BASELINE, SIGNS), pause=("samples", 20)),
}


def serve(name, script=model):
    """Starts the scene's server, once no other test of the scene has its port."""
    port, deadline = _FIRST_PORT + list(SCENES).index(name), time.monotonic() + 120
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            return Server(script, port)
        time.sleep(0.1)
    return Server(script, port)


def play(step, server, *more, status=0):
    """Runs one step in the current folder, one call at a time so that it repeats exactly."""
    if callable(step):
        return step()
    roles = {"@m": "", "@generator": "generator", "@judge": "judge"}
    words = [server.flags(word[1:], roles[word]) if word in roles else word for word in step.split()]
    return Cli()(*words, *(["--concurrency", 1] if "@" in step else []), *more, status=status)
