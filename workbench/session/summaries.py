"""What is said of all of a session's failures together, in the command, the app and the report."""

from collections import Counter

from workbench.core.statistics.stats import Rate
from workbench.core.text import counted
from workbench.modes.blame import audit
from workbench.store import kept, modes
from workbench.store.cases import corrections
from workbench.store.counts import outcomes, totals
from workbench.store.counts.totals import Totals
from workbench.store.file import Store

_MOST_FILTERS = 2


def subject(target: str, counts: Totals) -> str:
    """The target, and what it was asked."""
    sources = [*(counts.baseline or counts.searched)]
    named = ", ".join(sources) if len(sources) <= 3 else counted(len(sources), "source")
    return f"{target} on {named}" if named else target


def went_wrong(store: Store) -> str:
    """The one total that blame and modes divide, as in `9 failures and 140 replies with no whole answer`."""
    failed, missed = totals.gone_wrong(store)
    named = [counted(failed, "failure")] if failed or not missed else []
    return " and ".join([*named, *([f"{counted(missed, 'reply', 'replies')} with no whole answer"] if missed else [])])


def on_blame(store: Store) -> str:
    """The headline that divides the failures by whose fault they are. It is empty until modes have been sought."""
    if not (counts := blame(store)):
        return ""
    wrong = went_wrong(store)
    if counts.keys() == {"model"} and corrections.open_suspects(store):
        return f"No suspect is sure enough to blame the test, so the {wrong} count as the model's."
    if counts.keys() == {"model"}:
        return f"Of the {wrong}, none points to the test, the grader or the setup, so they count as the model's."
    parts = [f"{count:,} the {whose}'s" for whose, count in counts.most_common()]
    listed = f"{', '.join(parts[:-1])} and {parts[-1]}" if parts[1:] else parts[0]
    return " ".join([f"Whose fault, of the {wrong}: {listed}.", *_filters_for_blame(store)])


def _filters_for_blame(store: Store) -> list[str]:
    """How to list the failures that are not the model's, where they are too few to make a confirmed mode."""
    shown, rules = {mode.blame for mode in modes.every(store) if mode.is_confirmed}, dict[str, str]()
    for each in kept.SUMMARIES.every(store).values():
        rules |= {rule: whose for rule, whose in each.blamed_by.items() if whose not in shown}
    return [f"For the {whose}'s, filter by `{rule}`." for rule, whose in rules.items()][:_MOST_FILTERS]


def blame(store: Store) -> Counter[str]:
    """How many of the cases that went wrong are the fault of each. Any that came later are the model's."""
    if not (summaries := kept.SUMMARIES.every(store)):
        return Counter()
    counts = sum((Counter(each.blame) for each in summaries.values()), Counter[str]())
    wrong, cleared = sum(totals.gone_wrong(store)), counts.total() - counts["model"]
    # Labels and corrections may have left fewer failures than were cleared. Those are counted again by `modes`.
    return +Counter({**counts, "model": wrong - cleared}) if wrong >= cleared else Counter()


def on_suspects(store: Store) -> str:
    """The share right with and without the audit's suspects. It is empty if there has been no audit."""
    if not kept.AUDIT.get(store):
        return ""
    right = totals.totals(store).of_baseline.right
    doubted = Rate.of(
        each == "pass" for each in outcomes.of_baseline(store, [e.id for e in corrections.open_suspects(store)])
    )
    return audit.headline(right, Rate(right.count - doubted.count, right.total - doubted.total))


def headline(store: Store) -> str:
    return " ".join(filter(None, (on_suspects(store), on_blame(store))))


def on_failures(store: Store) -> list[str]:
    """How many failures no confirmed mode explains, how they go with length, and what else the summaries say."""
    left, found = modes.unexplained(store), modes.every(store)
    shares = f"{left.total - left.count:,} in confirmed modes, and {left.count:,} not explained"
    is_any = left.total and any(mode.is_confirmed for mode in found)
    said = [f"Of the {went_wrong(store)}: {shares}."] if is_any else []
    for mode in (mode for mode in found if mode.is_a_note):
        where = mode.title[:1].lower() + mode.title[1:]
        rates = f"{mode.test.inside.value:.0%} fail, against {mode.test.outside.value:.0%}"
        said.append(f"Note: where {where}, {rates}. That goes with difficulty of any kind, and names no cause.")
    for source, each in kept.SUMMARIES.every(store).items():
        said += [f"{source}: {each.retrieval}"] if each.retrieval else []
        confused = ", ".join(map(str, each.confusions))
        said += [f"In all of {source}, it most often answers {confused}."] if confused else []
    return said


def label_tables(store: Store) -> dict[str, list[tuple[str, ...]]]:
    """Each classification's precision, recall and confusions, by a sentence that heads the table."""
    tables = {}
    for source, each in kept.SUMMARIES.every(store).items():
        if each.labels:
            invalid = f"{each.labels.invalid.count:,} of {each.labels.invalid.total:,}"
            tables[f"The labels of {source}. Replies that give none of them: {invalid}."] = each.labels.table()
    return tables
