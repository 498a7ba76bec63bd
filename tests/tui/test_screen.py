import asyncio
import re
import threading
from collections import defaultdict

import pytest

from workbench.app import views
from workbench.app.cases import triage
from workbench.core.machine import home
from workbench.session import config
from workbench.store.file import Store
from workbench.tui import commands, draw, keys, themes

HOSTILE = ["[/INST] a[i]", "[@click=app.quit]x[/]", "\x1b]52;c;aGk=\x07", "\u202eevil", "漢字🙂 2*3*4"]
LITERAL = ["[/INST] a[i]", "[@click=app.quit]x[/]", r"\x1b]52;c;aGk=\x07", r"\u202eevil", "漢字🙂 2*3*4"]


def configure(name, text):
    path = home.config_folder() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.slow
async def test_hostile_text_is_shown_literally_everywhere(drive, cli, write, tmp_path):
    text = " ".join(HOSTILE)
    rows = [
        {"prompt": f"{text} {n}", "reference": 1, "response": f"{text} The answer is 2.", "kind": HOSTILE[n % 3]}
        for n in range(12)
    ]
    rows.append({"prompt": "Long?", "reference": 1, "response": "漢 word " * 150_000 + "The answer is 2."})
    cli("import", "[b]s.db", write("[i]log.jsonl", rows))
    async with drive(tmp_path / "[b]s.db", size=(160, 48)) as user:
        assert "[b]s.db" in user.screen and all(f"kind: {each}" in user.screen for each in LITERAL[:3])
        await user.press("3")
        assert all(each in user.prose for each in LITERAL)
        for step in (["enter"], ["escape", "e"], ["escape", "h"], ["escape", "y"], ["1", "j", "enter"], ["/"]):
            await user.press(*step)
            assert not set("\x1b\x07\u202e") & set(user.screen + user.app.clipboard)
        await user.pilot.resize_terminal(110, 48)
        await user.press("escape", "3", "G", "z", *"JJJJJJ")
        assert "The answer is 2." in user.prose, "the end of a huge reply can be reached"


@pytest.mark.slow
async def test_every_key_is_safe_in_an_empty_session(drive, tmp_path):
    Store.create(tmp_path / "s.db").close()
    async with drive(tmp_path / "s.db") as user:
        for pane, offered in {
            "1": "Press b",
            "2": "Press P",
            "3": "Press b",
            "4": "or f to find",
            "5": "Press h",
            "F": "Press b or P",
            "Q": "f audits",
        }.items():
            await user.press(pane)
            assert offered in user.prose
            await user.until("q quit")
            own = [
                each.keys[0] for each in keys.actions_of(type(user.state.view)) if each.name not in ("find", "timeline")
            ]
            for key in (*own, "G", "y"):
                await user.type([key, "escape"] if pane in "12345" else [key])
        assert user.app.is_running


async def test_a_dialog_leaves_the_pane_in_sight(drive, probed):
    async with drive(probed) as user:
        await user.press("b")
        assert "Notebook" in user.app.export_screenshot()


async def test_help_and_the_palette_list_the_panes_own_actions(drive, probed):
    async with drive(probed) as user:
        await user.press("2", "?")
        assert "Spend the budget only here" in user.screen and "Confirm" not in user.screen
        await user.type(["escape"], ":no such thing", ["enter"])
        assert "Nothing here has those words. Ctrl+U clears" in user.prose
        await user.type(["ctrl+u"], "this branch drop", ["enter"])
        assert "dropped" in user.row


async def test_keys_are_remapped_and_a_bad_field_is_named(drive, probed):
    configure("config.toml", 'colour = 1\n[keys]\ncases.confirm = "j"\ncases.explode = "e"\n')
    async with drive(probed) as user:
        assert "colour is unknown" in user.prose and "keys.cases.explode is not an action" in user.prose
        await user.press("escape", "3")
        await user.until("j bad")
        await user.press("j")
        assert "✗-" in user.screen


async def test_a_chosen_theme_is_kept_and_a_bad_one_is_mended(drive, probed):
    configure("themes/mine.toml", 'background = "#000010"\n[styles]\nfail = "blurple"\n')
    async with drive(probed) as user:
        await user.type(":theme", ["enter"], "mine", ["enter"])
        assert "styles.fail is not valid" in user.prose
    async with drive(probed) as user:
        assert user.app.theme == "mine"


async def test_a_tiny_window_asks_for_room_and_no_color_is_obeyed(drive, probed, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with drive(probed, size=(40, 10)) as user:
        assert "under 80x24" in user.prose and user.app.theme == "monochrome"
        await user.pilot.resize_terminal(80, 24)
        await user.until("right of")


@pytest.mark.parametrize("name", ["dark", "light", "high-contrast", "colour-blind", "monochrome"])
def test_the_shipped_themes_are_valid(name):
    assert not themes.load(name).warnings


def test_no_two_actions_of_a_view_share_a_key():
    shared = [key for owner in commands.OWNERS[:2] for each in keys.actions_of(owner) for key in each.keys]
    for owner in commands.OWNERS[2:]:
        own = [key for each in keys.actions_of(owner) for key in each.keys]
        # The map is its own detail, so the keys that scroll a detail pan it. Of a log, what is saved is its mapping.
        bound = shared + [
            key for key in own if (owner.scope, key) not in {("map", "J"), ("map", "K"), ("map", "D"), ("log", "w")}
        ]
        assert len(bound) == len(set(bound)), owner


def test_a_letter_does_one_thing_in_every_pane():
    verbs = defaultdict(set)
    for each in (each for owner in commands.OWNERS for each in keys.actions_of(owner)):
        for letter in (key for key in each.keys if len(key) == 1 and key.isalpha()):
            verbs[letter].add(each.help.split()[0].rstrip(":"))
    assert {letter: said for letter, said in verbs.items() if len(said) > 1} == {}


async def test_the_way_out_stays_in_the_footer_when_there_is_no_room_for_the_rest(drive, probed):
    async with drive(probed, size=(50, 24)) as user:
        await user.press("4")
        await user.until(lambda: user.screen.splitlines()[-1].endswith("? help  q quit"))


def test_a_profile_stands_for_a_model_and_its_settings():
    configure("config.toml", '[models.mine]\nmodel = "openai/m"\nbase_url = "http://127.0.0.1:1/v1"\nmax_tokens = 5\n')
    assert config.with_profile({"model": "mine", "max_tokens": 9}) == {
        "model": "openai/m",
        "base_urls": ("http://127.0.0.1:1/v1",),
        "max_tokens": 9,
    }


def test_a_wrapped_row_of_a_tree_keeps_its_depth():
    lines = draw.wrapped(16, ("   one two three", 0), ("7", -2))
    assert [each.plain.rstrip() for each in lines] == ["   one two     7", "   three"]


async def test_a_choice_that_starts_with_what_was_typed_comes_first(drive, probed):
    async with drive(probed) as user:
        await user.type(":probe")
        assert user.prose.index("Probe: search") < user.prose.index("Draw up a reliability profile from few probes")


async def test_a_page_scrolls_and_the_arrows_move_in_a_form(drive, probed):
    async with drive(probed, size=(80, 24)) as user:
        await user.press("?")
        seen = [user.screen]
        for key in ("j", "down", "space", "end"):
            await user.press(key)
            await user.until(lambda: user.screen not in seen)
            seen.append(user.screen)
        assert "Leave; a worker carries on" in user.screen
        await user.type(["escape", "S", "down", "down", "down", "up"], "xyz")
        assert re.search(r"Generator +xyz", user.screen)


async def test_a_pane_shown_again_is_redrawn_even_if_its_rows_come_before_its_size(drive, probed):
    async with drive(probed, size=(100, 36)) as user:
        await user.press("4", "5")
        await user.app.painter.query(lambda s: triage.annotate(s, views.every_mode(s)[0], "name", "Loses the minus"))
        await asyncio.sleep(0.3)  # the next poll would draw it anyway
        with user.app.batch_update():  # holds the layout back
            user.send("4")
            await asyncio.sleep(0.3)
        await user.settle()
        assert user.screen.count("Loses the minus") == 2


async def test_leaving_while_a_card_is_read_is_no_crash(drive, probed):
    has_left = threading.Event()
    async with drive(probed) as user:
        await user.press("4")
        view, card = user.state.view, user.state.view.card
        view.read = lambda *_: has_left.wait() and card
        view.forget()
        painting = asyncio.create_task(user.app.painter.paint())
    has_left.set()
    await asyncio.wait([painting])
    assert not painting.exception()
