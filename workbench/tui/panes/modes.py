"""The Modes pane: each mode's rule, rates, pair, symptoms and heat map."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from rich.text import Text

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Evidence
from workbench.core.records import Result
from workbench.core.text import one_line
from workbench.findings import signs
from workbench.modes import heat
from workbench.modes.mode import Mode
from workbench.session import similar, triage
from workbench.store import modes, results, settings
from workbench.store.file import Store
from workbench.tui import draw, links
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Editor, Field, Form, Picker
from workbench.tui.keys import action
from workbench.tui.mode_text import exchanges, heat_lines, pair, rates
from workbench.tui.panes import runs
from workbench.tui.panes.map import MapView
from workbench.tui.panes.signs import SignsView
from workbench.tui.view import View

_Loaded = tuple[list[Mode], dict[str, heat.Plotted], dict[tuple[str, ...], list[Result]]]


class ModesPane(View[Mode]):
    scope = "modes"
    title = "Modes"
    purpose = (
        "A mode is a tested claim about where the target fails. Press P to probe for modes, or f to find them "
        "in the replies so far, which calls no model. The list gives the failure rates in and out of each mode, and "
        "how much of its family it covers: ● confirmed, ◐ candidate, ○ rejected."
    )
    list_share = 0.3
    fills = ("probe", "find", "show_map")

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._turns = [0, 0]  # of the heat map's two axes
        self._plotted: dict[str, heat.Plotted] = {}
        self._nearest: dict[tuple[str, ...], list[Result]] = {}  # the passes nearest to each mode's central cases
        self._cards: dict[tuple[int, int, int, int], list[Text]] = {}

    def load(self, store: Store) -> _Loaded:
        """Heat maps and nearest passes are read only for the mode under the cursor."""
        found, wanted = modes.every(store), self.wanted or (self.current and self.current.id)
        if not (mode := next((each for each in found if each.id == wanted), found[0] if found else None)):
            return found, {}, {}
        nearest = {} if mode.central in self._nearest else {mode.central: similar.nearest_passes(store, mode)}
        return found, {mode.source: modes.plotted(store, mode.source)}, nearest

    def take(self, loaded: _Loaded) -> None:
        at_top = not self.top
        self._plotted, self._cards = self._plotted | loaded[1], {}
        self._nearest |= loaded[2]
        super().take(loaded[0])
        self.top *= not at_top  # a mode that has risen to first place must not be out of sight

    def when_empty(self) -> list[Text]:
        return [*super().when_empty(), *runs.news(self.desk.status, "probe", "modes")]

    def key(self, row: Mode) -> int:
        return row.id

    def header(self, width: int) -> Text:
        return draw.columns(
            width, ("", 1), ("id", -3), ("mode", 0), ("cases", -5), ("in", -4), ("out", -4), ("covers", -6)
        )

    def row(self, row: Mode, width: int) -> Text:
        inside, outside = (f"{rate.value:.0%}" if rate.total else "" for rate in (row.inside, row.outside))
        label = {"confirmed": "c ", "rejected": "x ", None: ""}[row.label]
        title = draw.line((label, "accent"), (one_line(row.title, 200), "muted" if row.status == "rejected" else ""))
        cells = (draw.glyph(row.status), 1), (str(row.id), -3), (title, 0), (f"{row.size:,}", -5)
        return draw.columns(width, *cells, ((inside, "fail"), -4), (outside, -4), (f"{row.share:.1%}", -6))

    def detail(self, row: Mode, width: int) -> list[Text]:
        key = (row.id, width, self._turns[0], self._turns[1])
        if key not in self._cards:
            if row.source not in self._plotted or row.central not in self._nearest:
                self.desk.app.reload()
            self._cards[key] = [*self._card(row, width), *self._heat(row, width), *self._examples(row, width)]
        return self._cards[key]

    def _card(self, mode: Mode, width: int) -> list[Text]:
        lines = [draw.line(draw.badge(mode.status), "  ", (mode.title, "heading"))]
        lines += [draw.field("Rule", rule)] if (rule := mode.boundary.expression) and mode.name else []
        lines += rates(mode, width)
        lines += pair(results.get_all(self.store, mode.pair), width)
        lines.append(
            draw.field("Symptoms", ", ".join(f"{name} ({count})" for name, count in mode.symptoms.items()) or "none")
        )
        lines.append(draw.field("Signs", signs.pattern(self.store, mode) or ("not measured; i measures them", "muted")))
        lines.append(draw.field("Covers", f"{mode.share:.1%} of {mode.source}; {mode.size:,} cases in this session"))
        lines += [draw.field("Your note", mode.note)] if mode.note else []
        return [*lines, draw.muted(mode.why), draw.BLANK]

    def _heat(self, mode: Mode, width: int) -> list[Text]:
        names = heat.parameters(plotted := self._plotted.get(mode.source, []), mode.boundary.names)
        if len(names) < 2:
            return []
        across = names.pop(self._turns[0] % len(names))
        return [*heat_lines(plotted, across, names[self._turns[1] % len(names)], width), draw.BLANK]

    def _examples(self, mode: Mode, width: int) -> list[Text]:
        central, nearest = results.get_all(self.store, mode.central), self._nearest.get(mode.central, [])
        return [*exchanges(central, width, "Central cases"), *exchanges(nearest, width, "Nearest passes")]

    def evidence(self) -> list[Evidence]:
        return [Evidence("mode", str(mode.id), f"{mode.title}: {mode.rates}") for mode in self.chosen()]

    @property
    def selected(self) -> Mode:
        if not self.current:
            raise WorkbenchError("There is no mode yet.", "P probes for some.")
        return self.current

    @action("enter", "related")
    def related(self) -> None:
        """Go to its failures, its test, its node or its hypotheses"""
        self.desk.open(Picker("Related", links.of_mode(self.desk, self.selected)))

    @action("E", "experiment")
    def experiment(self) -> None:
        """Start an experiment on it"""
        from workbench.findings.scope import Scope
        from workbench.tui import experimenting

        experimenting.choose(self.desk, Scope(mode=self.selected.id), self.evidence())

    @action("i", "signs")
    def show_signs(self) -> None:
        """Show or measure its signs"""
        self.desk.go(SignsView(self.desk, self.selected))

    @action("v", "map")
    def show_map(self) -> None:
        """Show the map of weak topics and weak special cases"""
        self.desk.go(MapView(self.desk))

    @action("f")
    def find(self) -> None:
        """Find modes in the replies so far; this calls no model"""
        from workbench.runs.find_modes import FindModes

        if not self.store.read_only:
            self.desk.start(lambda store: FindModes.plan(store))
            return

        def in_memory(store: Store) -> Store:
            from workbench.findings.upkeep import up_to_date

            return up_to_date(store.twin())

        self.desk.background("Finding modes in memory…", in_memory, self.desk.app.adopt)

    @action("t", "test")
    def test(self) -> None:
        """Test it again on new cases"""
        from workbench.runs.retest import Retest
        from workbench.tui import starting

        mode = self.selected

        def plan(store: Store, budget: int) -> None:

            Retest.plan(store, mode, budget)

        if mode.family or settings.model(self.store):
            starting.spend(self.desk, f"Test mode {mode.id} again", 64, plan)
        else:
            self.desk.start(partial(plan, budget=0))  # recorded replies are tested on the part held aside

    def _redraw_boundary(self, change: Callable[[Store], triage.Decision]) -> None:
        def done(decision: triage.Decision) -> None:
            self.desk.did(decision)
            self.marked = set()
            self.desk.say(f"t tests it. {self.desk.message}")

        self.desk.background("Redrawing its boundary…", change, done)

    @action("e", "edit rule")
    def edit_rule(self) -> None:
        """Edit its rule"""
        mode = self.selected
        names = ", ".join(next((values for values, _ in self._plotted.get(mode.source, [])), {}))

        def redraw(rule: str, store: Store) -> triage.Decision:
            from workbench.session import mode_edits

            return mode_edits.redraw(store, mode, rule)

        def submit(rule: str) -> None:
            if rule != (mode.boundary.expression or ""):
                self._redraw_boundary(partial(redraw, rule))

        self.desk.open(
            Form(
                f"Rule of mode {mode.id}",
                [Field("Rule", mode.boundary.expression or "")],
                submit,
                f"A Python expression{names and f' over {names}'}. A changed rule needs a new test.",
            )
        )

    @action("r", "rename")
    def rename(self) -> None:
        """Rename it"""
        mode = self.selected

        def submit(name: str) -> None:
            self.desk.did(triage.annotate(self.store, mode, "name", name))

        self.desk.open(Form(f"Rename mode {mode.id}", [Field("Name", mode.name, mode.heading)], submit))

    @action("space")
    def mark(self) -> None:
        """Mark it, for a merge or a hypothesis"""
        self.toggle_mark()

    @action("m", "merge")
    def merge(self) -> None:
        """Merge the marked modes"""
        chosen = self.chosen()

        def merged(store: Store) -> triage.Decision:
            from workbench.session import mode_edits

            return mode_edits.merge(store, chosen)

        self._redraw_boundary(merged)
        self.wanted = min((mode.id for mode in chosen), default=None) if self.marked else None

    @action("c")
    def confirm(self) -> None:
        """Label it as a real problem, and advance"""
        self.desk.did(triage.annotate(self.store, self.selected, "label", "confirmed"))
        self.move(1)

    @action("x")
    def reject(self) -> None:
        """Label it as no problem, and advance"""
        self.desk.did(triage.annotate(self.store, self.selected, "label", "rejected"))
        self.move(1)

    @action("N")
    def note(self) -> None:
        """Write a note on it"""
        mode = self.selected
        self.desk.open(
            Editor(
                f"Note on mode {mode.id}",
                mode.note,
                partial(modes.annotate, self.store, mode.id, "note"),
                lambda _: self.desk.app.reload,
            )
        )

    @action("[")
    def turn_across(self) -> None:
        """Put the next parameter across the heat map"""
        self._turns[0] += 1

    @action("]")
    def turn_down(self) -> None:
        """Put the next parameter down the heat map"""
        self._turns[1] += 1
