"""Finds the fields that hold what the model was given: its prompt, passage, options, images and tools."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from statistics import fmean
from typing import Any

from workbench.checks import registry
from workbench.core.errors import WorkbenchError
from workbench.core.text import canonical
from workbench.logs import answers, chat, images
from workbench.logs.mapping import names
from workbench.logs.mapping.fields import NEARLY_ALL, FieldProfile, Fields
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.values import cells, paths

_PASSAGES = "article", "story", "paragraph", "flores_passage", "premise", "body"
_PAIRS = ("premise", "hypothesis"), ("sentence1", "sentence2"), ("question1", "question2"), ("text1", "text2")
_OPTION = re.compile(
    r"(?:(?:option|choice|answer)_?)?[a-j]|(?:option|choice)_?\d\d?|(?:opt?|ans)_?[a-j]|(?:sol|ending|mc_answer)_?\d"
)
_MAYBE_OPTION = re.compile(r"answer_?\d")  # these may be several right answers


def free(fields: Fields, mapping: Mapping) -> list[FieldProfile]:
    """The fields that have no role, and lie in none that has. In an API's answer, only an added grade counts."""
    return [each for each in _untaken(fields, mapping) if not each.is_an_apis or names.verdict(each.path) >= 9]


def _untaken(fields: Fields, mapping: Mapping) -> list[FieldProfile]:
    return [each for each in fields.values() if not any(paths.holds(taken, each.path) for taken in mapping.roles)]


def with_prompt(fields: Fields, mapping: Mapping) -> Mapping:
    """The mapping with the likeliest prompt. It has none if no field's name or content stands out."""
    if mapping.prompt:
        return mapping
    spare = [each for each in free(fields, mapping) if each.is_usually_filled and not each.is_object]
    named = sorted((e for e in spare if names.prompt(e.path) and _may_ask(e)), key=lambda e: -names.prompt(e.path))
    # A template or an instruction is the same in every row, and the question is then beside it.
    if named and named[0].is_constant and not _has_input(named[0], fields) and not any(map(images.holds_images, spare)):
        named = [each for each in named if not each.is_constant and (each.is_prose or each.is_messages)] or named
    by_name = {canonical(each.path).replace("_", ""): each.path for each in spare}
    pair = next((tuple(by_name[name] for name in each) for each in _PAIRS if by_name.keys() >= set(each)), None)
    if pair and not (named and names.is_usual("prompt", named[0].path)):
        return replace(mapping, prompt=pair)
    unnamed = [e for e in spare if (e.is_messages or e.is_prose) and not e.is_constant and not is_named_otherwise(e)]
    if len(unnamed) > 1:
        unnamed = [each for each in unnamed if each.is_messages] or [each for each in unnamed if _asks(each)]
    chosen = named or (unnamed if unnamed and (len(unnamed) == 1 or unnamed[0].is_messages) else [])
    return replace(mapping, prompt=chosen[0].path) if chosen else mapping


def with_whole_prompt(fields: Fields, mapping: Mapping) -> Mapping:
    """The mapping with a fuller field as its prompt, if the present one does not decide the reference.

    A log may hold each question both bare and with its options. If those were shuffled for each try, one bare question
    has several right letters, and only the fuller field tells its rows apart.
    """
    prompt, reference = fields.get(mapping.path("prompt")), fields.get(mapping.path("reference"))
    if not (prompt and reference) or any(map(mapping.paths, ("options", "context", "image"))):
        return mapping
    if _share_with_one_reference(prompt, reference) >= NEARLY_ALL:
        return mapping

    def is_whole(field: FieldProfile) -> bool:
        holds = fmean(bare.strip() in text for bare, text in zip(prompt.texts, field.texts, strict=True))
        return holds >= NEARLY_ALL and _share_with_one_reference(field, reference) >= NEARLY_ALL

    fuller = [each for each in free(fields, mapping) if names.prompt(each.path) and is_whole(each)]
    return replace(mapping, prompt=fuller[0].path) if fuller else mapping


def _share_with_one_reference(prompt: FieldProfile, reference: FieldProfile) -> float:
    references = Counter(text for text, _ in set(zip(prompt.texts, reference.texts, strict=True)))
    return fmean(count == 1 for count in references.values())


def _asks(field: FieldProfile) -> bool:
    return field.mostly(lambda each: isinstance(each, str) and each.endswith(("?", "？")), 0.7)


def _may_ask(field: FieldProfile) -> bool:
    if names.is_usual("prompt", field.path):
        return True
    is_varied = field.distinct > len(field.filled) / 10
    return field.is_messages or (field.is_prose and is_varied) or (names.prompt(field.path) >= 7 and not field.numbers)


def _has_input(field: FieldProfile, fields: Fields) -> bool:
    """Whether a passage or an input will be added to the field, and so tell its rows apart."""
    given = {canonical(path) for path in fields}
    return bool(given & {"context", "passage", *_PASSAGES}) or (
        canonical(field.path) == "instruction" and "input" in given
    )


def is_named_otherwise(field: FieldProfile) -> bool:
    return max(names.reply(field.path), names.reference(field.path)) > names.WEAK or names.is_graded(field.path)


def with_the_rest(fields: Fields, mapping: Mapping) -> Mapping:
    """The mapping with the other parts of the question, and the reply's finish reason."""
    prompt = mapping.path("prompt")
    beside = prompt.rpartition(".")[0] if prompt in fields and "." in prompt else None

    def take(role: str, found: Iterable[FieldProfile]) -> None:
        nonlocal mapping
        if not getattr(mapping, role) and (field := next(iter(found), None)):
            mapping = replace(mapping, **{role: field.path})  # type: ignore[arg-type]

    def called(*usual: str, test: Callable[[Any], object] | None = None) -> list[FieldProfile]:
        """The free fields with these names, at the top or beside the prompt, most of whose values pass the test."""
        spare = [each for each in free(fields, mapping) if each.path.rpartition(".")[0] in ("", beside)]
        found = (each for name in usual for each in spare if names.last(each.path) == name)
        return [each for each in found if not test or each.mostly(test)]

    for role in ("system", "logged_system", "context", "tools"):
        take(role, called(*names.USUAL[role].split()))
    take("options", (e for e in called(*names.USUAL["options"].split()) if not e.mostly(_is_an_apis_choices)))
    take("options", (e for e in called("candidates", "alternatives") if _has_position_in(e, fields)))
    take("check", [*(each for each in called("check") if each.mostly(_is_checker, share=0)), *called("checker")])
    take("context", called("input") if canonical(prompt) == "instruction" else ())
    take("tools", called("function", "functions", test=_is_tools))
    passages = called(*_PASSAGES, test=lambda each: len(str(each).split()) > 4)
    is_in_prompt = prompt in fields and any(each.texts[0][:60].strip() in fields[prompt].texts[0] for each in passages)
    take("context", () if is_in_prompt else passages)
    take("image", filter(images.holds_images, free(fields, mapping)))
    ends = (each for each in _untaken(fields, mapping) if names.usual("finish_reason", each.path))
    take("finish_reason", sorted((e for e in ends if not names.is_graded(e.path)), key=lambda e: e.path.count(".")))
    return mapping if mapping.options else replace(mapping, options=_option_columns(free(fields, mapping)) or None)


def _is_an_apis_choices(value: Any) -> bool:
    """Whether it is a list of a model's replies, which an API also calls `choices`."""
    is_listed = isinstance(value, list) and bool(value) and isinstance(value[0], dict)
    return is_listed and (bool({"index", "message", "turns"} & value[0].keys()) or len(answers.options(value)) < 2)


def _has_position_in(listed: FieldProfile, fields: Fields) -> bool:
    """Whether a field that is named as a reference holds a position in each row's list."""
    sizes = [len(each) if isinstance(each := cells.structure(value), list) else 0 for value in listed.values]
    return any(
        all(text.isdecimal() and int(text) <= size > 1 for text, size in zip(each.texts, sizes, strict=True))
        for each in fields.values()
        if names.reference(each.path) >= names.STRONG
    )


def _is_checker(written: Any) -> bool:
    try:
        return bool(registry.validate(str(written)))
    except WorkbenchError:
        return False


def _is_tools(value: Any) -> bool:
    listed = value if isinstance(value, list) else [value]
    return bool(chat.tools(listed)) and "arguments" not in listed[0]


def _option_columns(spare: list[FieldProfile]) -> tuple[str, ...]:
    by_name = {canonical(each.path): each.path for each in reversed(spare)}
    found = sorted(filter(_OPTION.fullmatch, by_name), key=lambda name: (len(name), name))
    found = found or (sorted(filter(_MAYBE_OPTION.fullmatch, by_name)) if "label" in by_name else [])
    # Columns `a` and `b` alone are more likely operands.
    enough = len(found) > 2 or (len(found) == 2 and found[0].startswith(("option", "choice", "sol", "ending")))
    return tuple(by_name[name] for name in found) if enough else ()
