"""Forms that are made from the command line's own options, and that run its commands. The two cannot drift apart."""

import shlex
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from workbench.core.errors import WorkbenchError
from workbench.session.handle import Session
from workbench.tui import draw
from workbench.tui.forms.fields import complete_path, typed_path
from workbench.tui.messages import Field, Form, Message, Picker, Reader, Say, Work


@dataclass(frozen=True)
class Option:
    flag: str  # or the name of an argument, in capitals
    help: str = ""
    is_switch: bool = False
    is_path: bool = False
    repeats: bool = False  # it may be given several times
    takes_several: bool = False  # it is followed by more than one value

    def words(self, typed: str) -> list[str]:
        """What a field's text adds to the command."""
        if not typed or (self.is_switch and typed.lower() in ("n", "no")):
            return []
        try:
            values = shlex.split(typed) if self.repeats or self.takes_several else [typed]
        except ValueError:
            raise WorkbenchError(f"{self.flag} has a quotation mark that is not closed.", "Close it.") from None
        values = [str(typed_path(each)) if self.is_path else each for each in values]
        if self.is_switch or self.takes_several:
            return [self.flag, *([] if self.is_switch else values)]
        return [f"{self.flag}={each}" for each in values] if self.flag.startswith("-") else values


@dataclass(frozen=True)
class CommandLine:
    commands: Mapping[str, str]  # what each does, by its name
    options: Callable[[str], Sequence[Option]]


def run(*words: str) -> list[str]:
    """What a command prints. One that is refused raises its message."""
    command = [sys.executable, "-P", "-m", "workbench", *words]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode > 1:
        raise WorkbenchError(done.stderr.strip().rpartition("Error: ")[2].replace("\n", " "))
    return f"{done.stdout}\n{done.stderr}".strip().splitlines()


def _form(line: CommandLine, name: str, session: Session) -> Message:
    every = line.options(name)
    options = [each for each in every if each.flag not in ("--detach", "--json")]
    detaches = len(every) > len(options) and any(each.flag == "--detach" for each in every)
    if options and options[0].flag in ("SESSION", "OLD", "A"):
        own, options = [str(session.path)], options[1:]
    else:
        own = []

    def submit(*typed: str) -> Message:
        given = [(each.flag.startswith("-"), each.words(text)) for each, text in zip(options, typed, strict=True)]
        flags, arguments = (
            [word for is_flag, words in given if is_flag == side for word in words] for side in (True, False)
        )
        words = name, *flags, *(["--detach"] if detaches else []), "--", *own, *arguments
        return Work(lambda _: run(*words), partial(_shown, name), f"Running {name}…")

    def field(option: Option) -> Field:
        example = f"yes, to: {option.help}" if option.is_switch else option.help
        completes = option.is_path or "@FILE" in option.help
        return Field(option.flag, "", example, complete_path if completes else None)

    return Form(name, list(map(field, options)), submit, line.commands[name]) if options else submit()


def _shown(name: str, lines: list[str]) -> Message:
    return (
        Reader(name, [draw.line(each) for each in lines[:2_000]]) if lines[1:] else Say(lines[0] if lines else "Done.")
    )


def choose(line: CommandLine | None) -> Message:
    if not line:
        raise WorkbenchError("The app was not opened from the command line.")
    named = {f"{name}: {about}": name for name, about in line.commands.items()}
    return Picker("Run a command", named, lambda name: Work(partial(_form, line, name)))
