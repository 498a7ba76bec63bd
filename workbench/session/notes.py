"""What a reader should know before trusting a session's figures."""

import shlex

from workbench.checks import attempt
from workbench.core.records import REFUSED
from workbench.core.statistics import stats
from workbench.core.statistics.groups import too_few
from workbench.core.text import counted, one_line
from workbench.modes.features import leaks
from workbench.modes.testing.trial import FEWEST_GROUPS
from workbench.store import kept, modes, readings, runs, settings
from workbench.store.counts import episodes, groups, totals
from workbench.store.counts.totals import Totals
from workbench.store.file import Store

_TO_TEST_A_MODE = 2 * FEWEST_GROUPS  # each side of a trial needs its own
_ENOUGH_FOR_ANY = 5_000
_A_VALUE, _USUAL_CLAIMS = 5, 20  # the weakness that is imagined is one of five values, in one of four such columns
_FEW_DISPUTES, _MANY_DISPUTES = 3, 0.05
_NOTABLE_GAP = 0.03  # between the share right of first replies and that of all replies
_RETEST = "`modes --retest` does that, and calls no target."
_JUDGE = "`recheck --judge MODEL` has a judge decide them."
_HINTS = {
    attempt.CUT_OFF: "Ask again with a higher --max-tokens, by `replay`.",
    attempt.UNFINISHED: "The server gave a finish reason that means no whole reply. Ask again, by `replay`.",
    attempt.EMPTY: "If the model only reasoned, raise --max-tokens. In a log, check --response-column.",
    attempt.REJECTED: "The server would not take these prompts; `cases --filter verdict:unverified` shows them.",
    attempt.NO_ANSWER: f"Ask for the answer in a fixed form. Or else {_JUDGE}",
    attempt.UNSURE: _JUDGE,
    attempt.NO_REFERENCE: "Give --reference-column, --pass-when, --scores or --checker, or a --rubric with a --judge.",
    attempt.NO_RULING: "--pass-when needs a value that these rows lack. Compare it with None to decide them.",
    attempt.BEYOND_CHECKER: f"For code, `recheck --cpython` runs it in real CPython. Or else {_JUDGE}",
    REFUSED: "`modes` finds which prompts are refused.",
}


def cautions(store: Store, counts: Totals) -> list[str]:
    """What must be read before any of the session's rates."""
    partial = (
        "An import is unfinished, so these figures cover only part of its file." if runs.is_importing(store) else ""
    )
    return list(filter(None, (*on_doubts(store), partial, on_unverified(counts), on_repeats(store, counts))))


def on_repeats(store: Store, counts: Totals) -> str:
    """The headline when the first replies, by which cases count, did much better or worse than their repeats."""
    tally, gain = counts.of_baseline, totals.gain_by_repeats(store)
    if abs(gain) <= _NOTABLE_GAP * tally.total:
        return ""
    return (
        f"Over all of each case's replies, {(tally.passed + gain) / tally.total:.0%} are right. "
        "The other figures count only its first reply."
    )


def on_retests(store: Store) -> list[str]:
    """The modes that were confirmed in a data set whose groups have not been sought."""
    ungrouped = [source for source, grouped in kept.GROUPS.every(store).items() if grouped.assumed]
    if not (due := modes.confirmed_in(store, ungrouped)):
        return []
    return [
        f"Confirmed without allowing for groups, and due for another test: mode {', '.join(map(str, due))}. " + _RETEST
    ]


def on_unverified(counts: Totals) -> str:
    """The headline when a fifth or more of the replies are unverified, with its commonest reason and the way out."""
    if counts.is_unjudged:
        return (
            f"These replies have no references or scores, so only a person or a judge can tell which are right: "
            f"{counts.progress}. `open` or `review` offers some to read, and `kinds` counts the bad ones in the whole "
            "log. If the file does have verdicts, give --reference-column, --pass-when, --scores or --checker."
        )
    tally = counts.overall if counts.overall.is_doubtful or not counts.of_baseline.is_doubtful else counts.of_baseline
    if not tally.is_doubtful:
        return ""
    cause, count = next(iter(counts.unverified.items()))
    share = f"{tally.unverified / tally.total:.0%} of {counted(tally.total, 'case')} are unverified"
    hint = _HINTS.get(cause, "`cases --filter verdict:unverified` lists them.")
    return f"{share}. The session's commonest reason is {cause!r} ({count:,}). {hint}"


def on_doubts(store: Store) -> list[str]:
    """The headline for each data set that may have been misread."""
    return [
        f"The reading of {source} is in doubt, so no mode is confirmed from it. {' '.join(reading.doubts)} "
        "Read some of its failures. Import it again with the right columns or --pass-when, or run `reading --accept`."
        for source, reading in readings.in_doubt(store).items()
    ]


def on_scores(store: Store) -> list[str]:
    return [f"The mean score in {source} is {mean:.3g}." for source, mean in totals.mean_scores(store).items()]


def on_disputes(store: Store) -> str:
    """Where code is sure that the log's own grader is wrong. If that is often, one of them is broken."""
    too_strict, too_lax, standing = totals.disputes(store)
    said = []
    if overruled := too_strict + too_lax:
        said.append(
            f"Our verdict differs from the file's on {counted(overruled, 'case')} (filter: is:disputed): "
            f"it fails {too_strict:,} that we pass, and passes {too_lax:,} that we fail."
        )
        if overruled >= max(_FEW_DISPUTES, _MANY_DISPUTES * totals.totals(store).overall.total):
            said.append("Its grader may be broken; read some. If it is right, import it with --pass-when.")
    if standing:
        said.append(
            f"Code disagrees with the file's verdict on {counted(standing, 'case')} (filter: is:disputed). That is too "
            "many for code to be trusted, so the file's stands."
        )
    return " ".join(said)


def on_columns(store: Store) -> list[str]:
    """The columns that no rule may name, and why."""
    said, read = [], readings.every(store)
    for source, reasons in kept.SET_ASIDE.every(store).items():
        ruled = read[source].mapping.leaking(reasons, used=reasons) if source in read else []
        skipped = [name for name, why in reasons.items() if why == leaks.PAST_THE_LIMIT]
        if skipped:
            named, count = one_line(", ".join(skipped), 200), counted(len(skipped), "column")
            said.append(f"{source}: {count} skipped, as {leaks.PAST_THE_LIMIT}: {named}. `--use NAME` adds one.")
        for name, why in (each for each in reasons.items() if each[0] not in skipped):
            way_out = "--pass-when names it." if name in ruled else f"`--use {shlex.quote(name)}` lets rules name it."
            said.append(f"{source}: the column {name} is set aside, as {why}. {way_out}")
    return said


def on_groups(store: Store) -> list[str]:
    """What was found of each data set's groups, where there is anything to say."""
    said = []
    for source, stored in kept.GROUPS.every(store).items():
        _, cases, count = groups.size(store, source)
        if count < cases:
            means = f"the column {stored.column}" if stored.column else "near-copies or shared passages"
            flag = f"--use {shlex.quote(stored.column or '')}"
            why = f", whose rows fail together (`{flag}` lets rules name it)" if stored.by_content else ""
            said.append(f"{source} has {counted(cases, 'case')} in {counted(count, 'group')}, going by {means}{why}.")
            if count < _TO_TEST_A_MODE:
                said.append(f"No mode can be tested with {too_few(count, _TO_TEST_A_MODE)}.")
        said += [f"{source}: {stored.note}"] if stored.note else []
    return said


def on_tasks(store: Store) -> list[str]:
    return [str(found)] if (found := episodes.reliability(store)) else []


def on_what_could_be_missed(store: Store) -> list[str]:
    """For each small data set with failures and no confirmed mode, how large a weakness it could be hiding."""
    said = []
    for source, tally in totals.totals(store).baseline.items():
        rate, is_data = tally.pass_rate.independent, source not in settings.families(store)
        if is_data and tally.failed and rate.total < _ENOUGH_FOR_ANY and not modes.confirmed_in(store, [source]):
            base = 1 - rate.value
            least = stats.least_detectable(
                rate.total // _A_VALUE, rate.total - rate.total // _A_VALUE, base, _USUAL_CLAIMS
            )
            reach = (
                f"it failed over {least:.0%} of the time, against {base:.0%}"
                if least < 1
                else "it always failed, or even then"
            )
            said.append(
                f"In {source}, a weakness that held a fifth of the cases could have been missed unless {reach}."
            )
    return said
