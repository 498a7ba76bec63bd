"""Records every scene with the code as it stands: `python -m tests.releases.record tests/releases/format-N.tar.xz`.

A release's archive is written once, and never changed.
"""

import contextlib
import json
import os
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.releases import scenes
from tests.server import refusal
from workbench.core.records import digest

READS = ("status s.db", "cases s.db", "notebook s.db", "notebook s.db --timeline")


def query(sql):
    with contextlib.closing(sqlite3.connect("s.db")) as session:
        return session.execute(sql).fetchall()


def requests(server):
    """A hash of each request that the server has had."""
    return [digest(call.body) for call in server.calls]


def pause(step, server, phase, calls):
    """Plays the step until the server refuses its key. Gives the requests that were answered."""
    answered, in_phase = requests(server), []

    def script(call):
        if len(in_phase) == calls:
            return refusal(401, "The key is not valid.")
        if query("SELECT phase FROM runs WHERE state = 'running'") == [(phase,)]:
            in_phase.append(call)
        answered.append(digest(call.body))
        return scenes.model(call)

    server.script = script
    scenes.play(step, server, status=3)
    server.script = scenes.model
    return answered


def record(name, scene, folder):
    """Leaves the scene's sessions and `expected.json` in the folder."""
    server, expected = scenes.serve(name), {}
    scenes.write_inputs()
    for step in scene.steps[:-1]:
        scenes.play(step, server)
    if scene.pause:
        expected["bought"] = pause(scene.steps[-1], server, *scene.pause)
    else:
        scenes.play(scene.steps[-1], server)
    reads = [*scene.reads, *([] if scene.pause else ["modes s.db"]), *READS]
    for command in reads:  # the first reading may add a run or modes
        scenes.play(command, server, "--json")
    folder.mkdir()
    for session in Path().glob("*.db"):
        shutil.copy(session, folder)
    expected["json"] = {each: json.loads(scenes.play(each, server, "--json").stdout) for each in reads[::-1]}
    if scene.pause:
        server.calls.clear()
        scenes.play("resume s.db", server)
        expected["remaining"] = requests(server)
    (folder / "expected.json").write_text(json.dumps(expected, indent=1))
    server.stop()


def main(archive):
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(archive, "w:xz") as packed:
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_CONFIG_HOME"] = scratch
        for name, scene in scenes.SCENES.items():
            with contextlib.chdir(tempfile.mkdtemp(dir=scratch)):
                record(name, scene, Path(scratch, name))
            packed.add(Path(scratch, name), name)
            print(name, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
