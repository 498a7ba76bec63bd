"""Forms that have a field for every option of a command. They call the same actions as the command line does."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from workbench.app.handle import OpenSession
from workbench.core import events
from workbench.core.errors import WorkbenchError
from workbench.tui import draw, slow
from workbench.tui.forms.fields import complete_path, typed_path
from workbench.tui.messages import Field, Form, Message, Pager, Picker, Say, Work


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
class Actions:
    """What the app is told of the commands, by whoever opens it."""

    commands: Mapping[str, str]  # what each does, by its name
    options: Callable[[str], Sequence[Option]]
    parse: Callable[[str, Sequence[str]], Callable[[], object]]  # from a name and its arguments to a call to `app/`


def said_by(action: Callable[[], object]) -> list[str]:
    """Does an action, and gives the notes and warnings that it had on the way, and then its summaries."""
    lines: list[str] = []

    def hear(event: events.Event) -> None:
        if isinstance(event, events.Note | events.Caution):
            lines.append(f"Warning: {event.text}" if isinstance(event, events.Caution) else event.text)

    with events.heard_by(hear):
        result = action()
    return [*lines, *(result.summaries if isinstance(result, slow.work.Worked) else ())]


def _form(actions: Actions, name: str, session: OpenSession) -> Message:
    options = actions.options(name)
    if options and options[0].flag in ("SESSION", "OLD", "A"):
        own, options = [str(session.path)], options[1:]
    else:
        own = []

    def submit(*typed: str) -> Message:
        given = [(each.flag.startswith("-"), each.words(text)) for each, text in zip(options, typed, strict=True)]
        flags, arguments = (
            [word for is_flag, words in given if is_flag == side for word in words] for side in (True, False)
        )
        words = *flags, "--", *own, *arguments
        return Work(lambda _: said_by(actions.parse(name, words)), partial(_shown, name), f"Running {name}…")

    def field(option: Option) -> Field:
        example = f"yes, to: {option.help}" if option.is_switch else option.help
        completes = option.is_path or "@FILE" in option.help
        return Field(option.flag, "", example, complete_path if completes else None)

    return Form(name, list(map(field, options)), submit, actions.commands[name]) if options else submit()


def _shown(name: str, lines: list[str]) -> Message:
    return (
        Pager(name, [draw.line(each) for each in lines[:2_000]])
        if lines[1:]
        else Say(lines[0] if lines else "Done. R lists the runs.")
    )


def choose(actions: Actions | None) -> Message:
    if not actions:
        raise WorkbenchError("The app was not opened from the command line.")
    named = {f"{name}: {about}": name for name, about in actions.commands.items()}
    return Picker("Run a command", named, lambda name: Work(partial(_form, actions, name)))
