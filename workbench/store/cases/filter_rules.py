"""The rules in a filter, as in `verdict:fail 'two' in prompt`. They run in the sandbox, on what its SQL has left."""

import ast
import re
from collections.abc import Iterator, Sequence

from workbench.modes import features
from workbench.sandbox import rules
from workbench.store.cases import results
from workbench.store.file import Store

_FIELD = r"""-?[\w.]+:(?:"(?:[^"]|"")*"|[^\s"]+)"""
_BETWEEN_FIELDS = re.compile(rf"((?:\s*{_FIELD})*+)(.*?)((?:\s+{_FIELD})*\s*)", re.DOTALL)
_PAGE = 2_000
_LONGEST = 2_000


def _tests_text(node: ast.AST) -> bool:
    match node:
        case ast.Compare(ast.Constant(str()), [ast.In() | ast.NotIn()]) | ast.Call(ast.Name("matches")):
            return True
    return False


def split(text: str) -> tuple[str, str]:
    """The filter's terms, and its rule. Words are a rule only if they use `'…' in` or `matches`."""
    if len(text) > _LONGEST or not (parts := _BETWEEN_FIELDS.fullmatch(text)):
        return text, ""
    rule = parts[2].strip()
    if "matches(" in rule or (rules.parses(rule) and any(map(_tests_text, rules.nodes(rule)))):
        return f"{parts[1]} {parts[3]}", rule
    return text, ""


def check(rule: str, columns: Sequence[str]) -> None:
    rules.validate(rule, features.glossary(map(features.identifier, columns)))


def holding(store: Store, rule: str, seqs: Sequence[int]) -> Iterator[int]:
    """Those of the places whose case the rule holds of, in order."""
    for start in range(0, len(seqs), _PAGE):
        page = results.at(store, seqs[start : start + _PAGE])
        rows = features.rows([result.case for result in page.values()], rules.names_in(rule), page.values())
        held = dict(zip(page, rules.holds(rule, rows), strict=True))
        yield from (seq for seq in seqs[start : start + _PAGE] if held.get(seq))
