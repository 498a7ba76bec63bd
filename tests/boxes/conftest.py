import json
import shutil

import pytest

from tests.conftest import Cli
from tests.tui.conftest import _original, drive, probed, target  # noqa: F401

ANIMALS = "fox owl bear whale horse rabbit tiger mouse eagle wolf otter camel goat swan frog deer".split()  # noqa: SIM905
PLACES = "France Peru Kenya Japan Norway Egypt Chile India Spain Cuba Nepal Ghana Italy Iran Fiji Mali".split()  # noqa: SIM905
HARD = "It must rhyme. Use exactly 50 words. Avoid commas."


def rows(fixed=False):
    """Tax is a weak topic. Stories are sound, but for their most constrained form."""
    made = []
    for animal, place in zip(ANIMALS, PLACES, strict=True):
        for kind, score, prompts in (
            ("story", 1, [f"Write a story about a {animal}.", f"Write a story about a young {animal}."]),
            (
                "hard",
                int(fixed),
                [f"Write a story about a {animal}. {HARD}", f"Write a story about an old {animal}. {HARD}"],
            ),
            ("tax", 0, [f"Calculate the income tax and VAT owed by a {job} in {place}." for job in ("firm", "clerk")]),
            (
                "code",
                1,
                [f"Debug the Python function that {verb} each {animal} record." for verb in ("sorts", "parses")],
            ),
            ("food", 1, [f"Suggest a cheap vegetarian {meal} recipe from {place}." for meal in ("lunch", "dinner")]),
        ):
            made += [{"prompt": prompt, "response": "Done.", "score": score, "group": kind} for prompt in prompts]
    return made


def imported(folder, name, listed):
    (folder / "tasks.jsonl").write_text("".join(json.dumps(row) + "\n" for row in listed))
    Cli()("import", folder / name, folder / "tasks.jsonl")
    return folder / name


@pytest.fixture(scope="session")
def _mapped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mapped")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME"):
            patch.setenv(name, str(folder))
        Cli()("boxes", imported(folder, "s.db", rows()))
    return folder / "s.db"


@pytest.fixture
def mapped(_mapped, tmp_path):
    return shutil.copy(_mapped, tmp_path / "mapped.db")
