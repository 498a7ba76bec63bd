"""Takes out of a reply what it says about an input other than the one in the question."""

import re
from collections import Counter
from functools import cached_property
from math import isclose

from workbench.checks.extract import final, givens

# A clause that can be taken out on its own. The group keeps what parts two clauses.
_JOINT = re.compile(
    r"(,? (?:whereas|while|but|though|although|and(?= (?:if|for|with|at|had)\b)) |; | ?— ?| – | \((?=[A-Za-z]+ ))"
)
# Most sentences have none of these words, and are passed over without reading their clauses.
_MAY_REMARK = re.compile(
    r"\b(?:if|had|were|would|for|with|when|instead|same|whereas|while|but)\b|'d\b|[;—(]"
    r"|^\W*(?:at|in|on|by|after|over|using|suppose|imagine|similarly|likewise|going|chang|replac|sw|double|triple|halve)"
)
_OTHER_QUESTION = re.compile(
    r"\b(?:if|had|in case) (?:you|it|the question)(?:'d|'re| had)? (?:\w+ly )?"
    r"(?:meant|asked|wanted|(?:were|was) asking|(?:are |were )?thinking of)\b",
    re.IGNORECASE,
)
_COMPARES = re.compile(
    r"\W*(?:(?:just )?for (?:comparison|contrast|reference)|(?:by|in) (?:contrast|comparison))", re.I
)
# A condition in the past tense, which with "would" is contrary to fact. "If we added" is only working.
_UNREAL = re.compile(
    r"(?<!even )\bif (?!we\b|I\b)[^,.()]{0,60}?\b(?:were|was|had|\w+[^\We]ed)\b|^\W*(?:had|were) ", re.I
)
_WOULD = re.compile(r"\bwould\b|['’]d\b")
_SUPPOSES = re.compile(r"\b(?:if|would|suppose|imagine|instead)\b", re.IGNORECASE)
# Words that announce a change of input.
_VARIES = re.compile(
    r"\binstead\b(?! of)|\bsame (?:method|formula|approach|steps|logic|reasoning|rule|idea)\b"
    r"|^\W*(?:suppose|imagine|similarly|likewise|going [a-z ]{0,9}further|(?:chang|replac|swapp?|switch)(?:e|ing)?)\b",
    re.IGNORECASE,
)
# A change of input that needs no number.
_ALTERS = re.compile(
    r"\W*(?:double|triple|halve) [^,.]{1,30} and\b|(?:and )?if you (?:add|remove) (?:another|one more)", re.I
)
# What stands before a number that a clause starts from: "With a rate of ", "If there were ", "For n = ".
_CONDITION = re.compile(
    r"\W*(?:(?:and|but|also|now) )?(?:if|had|were|with|for|at|in|on|after|over|when|using)\b(?:[^,:\d]{0,60}[^,:\d/])?",
    re.IGNORECASE,
)
_LATE_CONDITION = re.compile(r"\b(?:for|with|at|when|if [a-z ]{1,30}|to) (?:an? )?[$€£]?(?P<name>[a-z] ?= ?)?$")
_BARE_INPUT = re.compile(r"\W*(?:for|with) [\d.]+,", re.IGNORECASE)
_GIVES_RESULT = re.compile(r"\b(?:gets?|gives?|be|comes? to|equals?)\W*$", re.IGNORECASE)
# After a firm answer, "For a solid, the answer would be" is about something else.
_OTHER_CASE = re.compile(
    r"\W*(?:for|in|with|without|at|if|under|when) (?!this|that|these|conclusion|summary|short)"
    r"[^.]{1,80}\b(?:answer|option|choice) would be\b",
    re.IGNORECASE,
)
_DESCRIBES = re.compile(r"\bwith (?:[a-z]+ ){0,3}[$€£]?$")
_INFERS = re.compile(r"\b(?:so|therefore|thus|hence)\b", re.IGNORECASE)
# What goes on with a remark, in the next sentence or on the next line.
_CARRIES_ON = re.compile(r"\W*(?:then|in that case|(?:that|it|this|you|we)(?: would|'d))\b", re.IGNORECASE)
_MORE_WORKING = re.compile(r"\n(?:\$\$|\\\]|(?![A-Z][a-z])[^\n=]{0,40}=)")
_BRIEF = 6  # words
_MOST_FIGURES = 12
_LONGEST_REMARK = 300  # characters


def without_remarks(text: str, prompt: str) -> str:
    """The reply without its remarks about other inputs, provided that what is left has an answer."""
    if len(sentences := final.sentences(text)) < 2 and not _JOINT.search(text):
        return text
    kept: list[str] = []
    inputs, position, is_open = _Inputs(prompt), 0, False
    for sentence in sentences:
        start = text.index(sentence, position)
        end = start + len(sentence)
        follows_remark = is_open or (kept and not kept[-1].strip() and _CARRIES_ON.match(sentence))
        left = "" if follows_remark and not final.second_thought(sentence) else _without_clauses(sentence, inputs)
        is_open = not left and (sentence.endswith(":") or bool(is_open and _MORE_WORKING.match(text, end)))
        kept.append(text[position:start] + left)
        inputs.learn(left)
        position = end
    rest = "".join(kept).strip()
    return rest if rest != text and _has_answer(rest, inputs.asked) else text


class _Inputs:
    """The numbers that belong to the question: its own, and those that the reply has worked out so far."""

    def __init__(self, prompt: str) -> None:
        self.prompt = prompt
        self.asked = givens.values(prompt)
        self.known = set(self.asked)
        self.last_result: float | None = None
        self.is_answered = False

    def learn(self, sentence: str) -> None:
        found = givens.figures(sentence)
        self.known.update(found)
        self.is_answered = self.is_answered or ("answer" in sentence.lower() and final.stated(sentence) is not None)
        self.last_result = next((each for each in reversed(found) if each not in self.asked), self.last_result)

    def is_built_on(self, clause: str) -> bool:
        """Whether the clause works on from the last result, by naming it or by multiplying it as a rate."""
        *operands, result = givens.figures(clause)
        last = self.last_result
        return last is not None and any(each == last or isclose(result, last * each) for each in operands)

    def is_replaced_by(self, figure: re.Match[str]) -> bool:
        """Whether the number stands in the place of the question's only number of its kind."""
        is_bare = _BARE_INPUT.match(figure.string) and len(set(givens.figures(self.prompt))) == 1
        is_alike = is_bare or any(self._roles[role] == 1 for role in givens.roles(figure))
        value = givens.value_of(figure)
        # Working often passes through a single unit, to find a rate.
        return bool(is_alike) and value != 1 and not givens.follows_from(value, self.prompt)

    @cached_property
    def _roles(self) -> Counter[str]:
        own = {(role, each[0]) for each in givens.FIGURE.finditer(self.prompt) for role in givens.roles(each)}
        return Counter(role for role, _ in own)


def _without_clauses(sentence: str, inputs: _Inputs) -> str:
    if not _MAY_REMARK.search(sentence.lower()):
        return sentence
    parts = _JOINT.split(sentence)
    clauses = zip(["", *parts[1::2]], parts[::2], strict=True)
    kept = [joint + clause for joint, clause in clauses if not _is_remark(clause, inputs)]
    return "".join(kept).lstrip(",;—– ")


def _is_remark(clause: str, inputs: _Inputs) -> bool:
    if _OTHER_QUESTION.search(clause) or (inputs.is_answered and _OTHER_CASE.match(clause)):
        return True
    if final.concludes(clause) or len(clause) > _LONGEST_REMARK:
        return False
    is_unreal = bool(_WOULD.search(clause) and _UNREAL.search(clause))
    if not (new := _new_inputs(clause, inputs)):
        # The question may be the one that supposes, and a proof by contradiction supposes in order to answer.
        is_unreal = is_unreal and inputs.asked.isdisjoint(givens.figures(clause.partition(",")[0]))
        supposes = is_unreal or (_COMPARES.match(clause) and givens.figures(clause)) or _ALTERS.match(clause)
        return bool(supposes and not _SUPPOSES.search(inputs.prompt) and not _INFERS.search(clause))
    if is_unreal or _COMPARES.match(clause):
        return True
    if _VARIES.search(clause):
        return inputs.last_result not in givens.figures(clause)[:-1]
    return not inputs.is_built_on(clause) and any(map(inputs.is_replaced_by, new))


def _new_inputs(clause: str, inputs: _Inputs) -> list[re.Match[str]]:
    """The numbers that the clause starts from and that come from nowhere, as 20 does in "at 20% it is 16"."""
    found = list(givens.FIGURE.finditer(clause))[:_MOST_FIGURES]
    is_varied = bool(_VARIES.search(clause) or _COMPARES.match(clause))
    is_supposed = is_varied or bool(_WOULD.search(clause))

    def is_input(figure: re.Match[str]) -> bool:
        before, after = clause[: figure.start()], clause[figure.end() :]
        has_result = figure is not found[-1] or after.endswith(":") or final.stated(after)
        if _GIVES_RESULT.search(before):
            return False
        if len(found) > 1 and (late := _LATE_CONDITION.search(before[-50:])) and (is_supposed or late["name"]):
            return True
        if is_varied or (is_supposed and not _WOULD.search(before) and "," not in before):
            return bool(has_result or is_varied)
        return bool(has_result and (_CONDITION.fullmatch(before) or _DESCRIBES.search(before[-50:])))

    return [figure for figure in found if givens.value_of(figure) not in inputs.known and is_input(figure)]


def _has_answer(text: str, asked: set[float]) -> bool:
    if not text or final.leads_in(text):
        return False
    is_brief = len(final.sentences(text)[0].split()) <= _BRIEF and not givens.figures(text)
    return bool(is_brief or final.stated(text) or givens.values(text) - asked or re.match(r"\W*(?i:yes|no)\b", text))
