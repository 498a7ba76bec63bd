"""Gives each of a row's several samples a row of its own, so that they become the repeats of one case."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from workbench.core.records import as_text
from workbench.core.statistics.sampling import evenly
from workbench.logs import limits
from workbench.logs.formats.reader import Row, RowTable
from workbench.logs.mapping import names
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.values import cells

_SAMPLED = 100
_A_REPLY = 40  # characters; shorter texts may be the items of one answer


def one_a_row(table: RowTable, given: Mapping) -> RowTable:
    rows = [row for _, row in evenly(table.rows, _SAMPLED)]
    sizes = {name: size for name in table.names if (size := _size([_listed(row.get(name)) for row in rows]))}
    own = [name for name in sizes if names.reply(name) >= names.WEAK or names.verdict(name) or name == given.reply]
    reply = next((name for name in own if not names.verdict(name) and _are_replies(name, rows, sizes)), None)
    spread = [name for name in own if sizes[name] == sizes.get(reply or "")]
    # The replies to the turns of a conversation, or the parts of one answer, are listed beside a list of their own.
    asked = (name for name in sizes if name not in own and max(names.prompt(name), names.reference(name)) >= 7)
    if not reply or any(sizes[name] == sizes[reply] for name in asked) or _is_used_as_a_list(spread, given):
        return table
    each_alone = ((number, each) for number, row in table.rows for each in _spread(row, spread, reply))
    note = f"Each of the {sizes[reply]} samples in {reply!r} is a row. "
    return replace(table, rows=limits.gathered(each_alone, "The file"), note=table.note + note)


def _is_used_as_a_list(spread: Sequence[str], given: Mapping) -> bool:
    """Whether the user picks a sample or sums them up, as in `responses.0` or `any(scores)`."""
    written = " ".join([*given.roles, given.pass_when or ""])
    forms = (rf"\b{name}(?:\.\d|\[-?\d)|(?:any|all|sum|max|min|len)\({name}\b" for name in map(re.escape, spread))
    return any(re.search(each, written) for each in forms)


def _listed(value: Any) -> list[Any]:
    return listed if isinstance(listed := cells.structure(value), list) else []


def _size(lists: Sequence[list[Any]]) -> int:
    """The length that nearly all have, if it is over one."""
    size, count = Counter(map(len, lists)).most_common(1)[0]
    return size if size > 1 and count >= 0.9 * len(lists) else 0


def _are_replies(name: str, rows: Sequence[Row], sizes: dict[str, int]) -> bool:
    items = [each for row in rows for each in _listed(row.get(name))]
    if any(isinstance(each, list) or (isinstance(each, dict) and {"role", "from", "type"} & {*each}) for each in items):
        return False
    is_long = sum(len(as_text(each)) for each in items) > _A_REPLY * len(items)
    is_named = names.is_of_samples(name) and (is_long or name.lower().endswith("s"))
    return is_named or (is_long and any(names.verdict(each) for each in sizes if sizes[each] == sizes[name]))


def _spread(row: Row, spread: Sequence[str], reply: str) -> list[Row]:
    lists = {name: _listed(row.get(name)) for name in spread}
    return [
        row | {name: listed[at] if at < len(listed) else None for name, listed in lists.items()}
        for at in range(len(lists[reply]))
    ] or [row]
