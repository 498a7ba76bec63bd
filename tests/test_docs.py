"""The manual against the code. `python -m tests.test_docs` writes the generated pages again."""

import re
import shlex
from pathlib import Path

import click
import pytest

import workbench
from workbench.cli.main import COMMANDS
from workbench.cli.main import workbench as root
from workbench.tui import keys, layout

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "sessions/README.md", *sorted((ROOT / "docs").glob("*.md"))]
TABLES = "<!-- The rest of this page is generated from the code. -->\n"
SCOPES = {"move": "Moving", "app": "Everywhere", "cases": "Failures, and any list of cases", "recent": "Start screen"}


def command(name):
    return root.get_command(click.Context(root), name)


def options_of(name):
    context = click.Context(command(name))
    records = (each.get_help_record(context) for each in command(name).params if isinstance(each, click.Option))
    # Click's note on a range says nothing that the option's own help does not.
    return [(flag, re.sub(r"\s*\[[^]]*x[<>][^]]*\]", "", about)) for flag, about in filter(None, records)]


def table(header, rows):
    lines = [header, ["---"] * len(header), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def command_tables():
    shared = [each for each in options_of("resume") if each in options_of("baseline")]
    parts = []
    for name, about in COMMANDS.items():
        own, arguments = options_of(name), command(name).collect_usage_pieces(click.Context(command(name)))[1:]
        calls = sum(each in own for each in shared) > 5
        rows = [(f"`{flag}`", text) for flag, text in own if not calls or (flag, text) not in shared]
        also = " It takes [shared options](#shared-options) too." * calls
        parts.append(f"## {name}\n\n`workbench {' '.join([name, *arguments])}`\n\n{about}{also}\n")
        parts += [table(("Option", "Does"), rows)] if rows else []
    return "\n".join([*parts, "## Shared options\n", table(("Option", "Does"), [(f"`{f}`", t) for f, t in shared])])


def key_tables():
    parts = []
    for owner in layout.OWNERS:
        own = [each for each in keys.actions_of(owner) if each.id.startswith(f"{owner.scope}.")]
        rows = [(" ".join(f"`{keys.shown(k)}`" for k in a.keys) or "in `:`", a.help, f"`{a.id}`") for a in own]
        parts += [f"## {SCOPES.get(owner.scope, owner.scope.capitalize())}\n", table(("Key", "Does", "Id"), rows)]
    return "\n".join(parts)


GENERATED = {"commands.md": command_tables, "keys.md": key_tables}


@pytest.mark.parametrize("name", GENERATED)
def test_the_tables_are_those_of_the_code(name):
    assert (ROOT / "docs" / name).read_text().partition(TABLES)[2].strip() == GENERATED[name]().strip()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_links_and_commands_exist(page):
    text = page.read_text()
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for line in re.findall(r"^(?:\.venv/bin/)?workbench ([a-z].*)", text.replace("\\\n", " "), re.MULTILINE):
        if line.split()[0] in COMMANDS:
            name, *arguments = shlex.split(line, comments=True)
            flags = {flag for each in command(name).params for flag in (*each.opts, *each.secondary_opts)}
            assert {each for each in arguments if re.fullmatch(r"--?[a-z-]+", each)} <= {*flags, "--help"}, line


def test_every_page_is_in_the_readme_and_every_public_name_on_a_page():
    assert all(f"docs/{page.name}" in PAGES[0].read_text() for page in PAGES[2:])
    assert all(f"workbench.{name}" in (ROOT / "docs/sharing.md").read_text() for name in workbench.__all__)


if __name__ == "__main__":
    for name, tables in GENERATED.items():
        page = ROOT / "docs" / name
        page.write_text(f"{page.read_text().partition(TABLES)[0]}{TABLES}\n{tables()}")
