"""Single cases from the generator, for what cannot be lifted. Its word alone never makes a reference."""

import ast
import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from workbench.checks.choices.yesno import as_truth
from workbench.checks.extract.phrases import mentions, normal
from workbench.checks.numbers.numerals import as_numeral, numerals, plain
from workbench.checks.verdict import check
from workbench.core.provenance import Provenance
from workbench.core.records import Case, Result, as_text
from workbench.core.text import abridged, jaccard, one_line
from workbench.generate import tools
from workbench.generate.generator import Generator, Offer, Rejected, text_of

_NEAR_DUPLICATE = 0.85
_LONGEST_QUESTION = 3_000
_FORMS = """Reply with one JSON object. The question must stand alone, have one short answer, and not give it away.
If the answer can be computed: {"question": "...", "answer": "...", "code": "Python whose last line is the answer"}
If it is in the documents: {"question": "...", "answer": "...", "quote": "the exact passage that holds the answer"}
If neither, but the question can be put in other words: {"question": "...", "rewording": "..."}
Or a claim that is plainly true or false: {"statement": "..."}"""
_COMPUTE = 'Write Python that computes the answer to this question.\n\nQuestion: {}\n\nReply with {{"code": "..."}}'
_READ = 'Answer from the passage alone, briefly.\n\nPassage: {}\n\nQuestion: {}\n\nReply with {{"answer": "..."}}'
_SAME = (
    "Do these two questions ask for exactly the same thing, with only one right answer?\n\n1. {}\n2. {}\n\n"
    'Reply with {{"same": "yes"}} or {{"same": "no"}}'
)
_TRUE = "True or false? {}"
_NEGATION = re.compile(r"\b(?:not|no|never|except|without)\b|n't", re.IGNORECASE)


@dataclass(frozen=True)
class Single:
    """A case to ask. With a `twin`, the case has no reference, and it is the pair that is checked."""

    case: Case
    twin: str = ""
    twin_check: str = ""

    @property
    def is_backed(self) -> bool:
        """Whether the target's reply to it can be verified."""
        return bool(self.twin) or self.case.reference is not None


def macro_task(subject: str, explored: Sequence[str], passage: tools.Passage | None) -> str:
    listed = "".join(f"\n- {one_line(prompt, 300)}" for prompt in explored)
    unlike = f"\nIt must be unlike each of these, in both subject and form:{listed}" if explored else ""
    source = f"\nYou may base it on this passage from the documents:\n{passage.text}" if passage else ""
    return f"Write one hard test question for a language model, on {subject}.{unlike}{source}\n\n{_FORMS}"


def alike_task(example: str) -> str:
    return (
        "Write one new test question of the same kind, subject, length and difficulty as this one.\n\n"
        f"Question: {abridged(example, _LONGEST_QUESTION)}\n\n{_FORMS}"
    )


def micro_task(failure: Result) -> str:
    return (
        f"A language model got this question wrong.\n\nQuestion: {abridged(failure.case.text, _LONGEST_QUESTION)}\n"
        f"Its reply: {one_line(failure.reply.text, 300)}\n\n"
        f"Edit the question a little, to find out what makes it fail, and work out the answer afresh.\n\n{_FORMS}"
    )


def _computed(code: str) -> str:
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, RecursionError):
        raise Rejected("code fails", "The code does not parse.") from None
    calls = [
        node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) not in ("print", "str", "int")
    ]
    if not calls and not any(
        isinstance(n, ast.BinOp | ast.Compare | ast.BoolOp | ast.AugAssign | ast.Subscript) for n in nodes
    ):
        raise Rejected("nothing computed", "The code only states the answer. It must compute it.")
    value = tools.run_python(code)
    if not isinstance(value, str | int | float) or not 0 < len(str(value)) <= 200:
        raise Rejected("code fails", "The code's last line must be a short answer.")
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _agree(answer: str, reference: str) -> bool:
    return check(f"Answer: {answer}", reference).verdict == "pass"


def _leaks(question: str, answer: str) -> bool:
    if number := as_numeral(answer):
        return number.value in {each.value for each in numerals(plain(question)) if not each.in_words}
    return as_truth(answer) is None and mentions(normal(question), normal(answer))


def _checked(offer: Offer, template: Case, known: Sequence[str], library: tools.Library | None) -> Single:
    claim = text_of(offer, "statement").rstrip(".") if offer.get("statement") else ""
    question = _TRUE.format(f"{claim}.") if claim else text_of(offer, "question")
    if len(question) > _LONGEST_QUESTION:
        raise Rejected("too long", "The question is too long.")
    # A micro move is meant to stay close to its parent, so only an exact repeat is dropped there.
    if any(
        normal(question) == normal(each) or (not template.parent and jaccard(question, each) > _NEAR_DUPLICATE)
        for each in known
    ):
        raise Rejected("near-duplicate", "That question has been asked already.")
    case = replace(template, prompt=question)
    if claim:
        return Single(case, _TRUE.format(f'It is not the case that "{claim}".'), "opposite")
    if offer.get("rewording") and not offer.get("code") and not offer.get("quote"):
        twin = text_of(offer, "rewording")
        facts = [(sorted(n.value for n in numerals(plain(q))), len(_NEGATION.findall(q))) for q in (question, twin)]
        if facts[0] != facts[1] or normal(twin) == normal(question):
            raise Rejected("not a rewording", "The rewording must differ, but keep every number and negation.")
        return Single(case, twin, "same")
    answer = text_of(offer, "answer")
    if _leaks(question, answer):
        raise Rejected("leaks its answer", "The question contains its answer.")
    if offer.get("code"):
        if not _agree(answer, value := _computed(text_of(offer, "code"))):
            raise Rejected("wrong reference", f"The code gives {value}, not {answer}.")
        return Single(replace(case, reference=value, provenance=Provenance(code=text_of(offer, "code"))))
    if offer.get("quote"):
        quote = text_of(offer, "quote")
        if not library or not (passage := library.holding(quote)) or not mentions(normal(quote), normal(answer)):
            raise Rejected("quote not found", "The quote must be in the documents word for word, and hold the answer.")
        return Single(replace(case, reference=answer, provenance=Provenance(quote=quote, document=passage.document)))
    return Single(
        replace(case, provenance=Provenance(answer=f"only the generator's word for it: {answer}", verified=False))
    )


async def write_single(generator: Generator, task: str, template: Case, known: Sequence[str]) -> Single:
    """`template` gives the new case its source, parent and move. `known` are the prompts so far."""
    single = await generator.obtain(task, lambda offer: _checked(offer, template, known, generator.library))
    case, backing = single.case, single.case.provenance
    if single.twin_check == "same":
        if not await generator.obtain(_SAME.format(case.prompt, single.twin), lambda o: as_truth(o["same"]), tries=2):
            raise Rejected("not a rewording", "A second look found that the two questions differ.")
    elif case.reference is not None:
        if backing.code is not None:
            second = await generator.obtain(_COMPUTE.format(case.prompt), lambda o: _computed(text_of(o, "code")), 2)
            backing = replace(
                backing, answer="computed by code, and again by a second program written from the question alone"
            )
        else:
            second = await generator.obtain(_READ.format(backing.quote, case.prompt), lambda o: text_of(o, "answer"), 2)
            backing = replace(backing, answer="quoted from the documents, and found there again by a second reading")
        if not await asyncio.to_thread(_agree, second, as_text(case.reference)):
            raise Rejected("solvers disagree", "A second attempt at the question gave another answer.")
    backing = replace(backing, tool_calls="; ".join(generator.tool_calls) or None)
    return replace(single, case=replace(case, provenance=backing))


async def is_disputed(generator: Generator, case: Case) -> bool:
    """Whether one more program, written from the question alone, gives another answer than the reference."""
    task = f"{_COMPUTE.format(case.prompt)}\nUse every fact of the question that bears on the answer."
    try:
        third = await generator.obtain(task, lambda offer: _computed(text_of(offer, "code")), tries=2)
    except Rejected:
        return False
    return not await asyncio.to_thread(_agree, third, as_text(case.reference))


def twin_case(single: Single, first: Result) -> Case | None:
    """The pair's second case, whose reference is what the target itself said to the first."""
    if first.reply.finish_reason != "stop" or not first.reply.text.strip():
        return None
    relation = "the same question" if single.twin_check == "same" else "its negation"
    answer = f"none is needed: it is set against the reply to {relation}"
    return replace(
        first.case,
        prompt=single.twin,
        reference=abridged(first.reply.text, 2_000),
        check=single.twin_check,
        move="contradiction",
        provenance=replace(first.case.provenance, answer=answer, first_wording=first.case.prompt),
    )
