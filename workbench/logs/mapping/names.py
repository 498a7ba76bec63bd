"""What a field's name hints at. A hint runs from 0 to 10, and only ranks the readings that the rows then test."""

import re
from collections.abc import Iterable
from functools import lru_cache

from workbench.core.text import canonical

# The usual names for each role, most telling first. Case ids follow from this order, so it must not change.
USUAL = {
    "prompt": "prompt question problem messages instruction query input inputs user_input conversation conversations "
    "goal prompts questions text question_stem ctx startphrase sentence complete_prompt traj trajectory",
    "reference": "reference references reference_answer expected_answer expected_output expected_response expected "
    "ground_truth gold_answer gold correct_answers correct_answer final_answer target targets answer answers "
    "answer_key ideal best_answer test_list label solution answer_number answers_spans possible_answers "
    "final_decision answer_idx answer_index correct_option correct_choice correct_index correct_answer_id "
    "correct_answer_num gold_index cop gold_sql gold_query expected_tool_calls",
    "options": "options choices endings answer_choices answer_options multiple_choice_targets",
    "reply": "response completion model_response model_output model_answer prediction reply generation "
    "actual_output output",
    "finish_reason": "finish_reason stop_reason done_reason",
    "score": "score grade passed is_correct correct",
    "check": "check checker",
    "system": "system system_prompt",
    "logged_system": "logged_system",
    "context": "context passage",
    "tools": "tools",
}
_RANKS = {role: {name: at for at, name in enumerate(names.split())} for role, names in USUAL.items()}
_ROLE_OF = {name: role for role, names in _RANKS.items() for name in names}
PLAINLY = 9.5  # a name such as `gold_answer`, which is no other role's
STRONG, WEAK = 5.0, 2.0  # a strong hint may stand alone; a weak one needs the rows to bear it out


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ASKED = _set("prompt question problem instruction query input message conversation turn request utterance claim q nl")
_MAYBE_ASKED = _set(
    "text sentence task src source user goal statement review comment tweet description content premise"
)
_GOLD = _set(
    "gold golden true truth gt ground groundtruth expected reference ref target tgt ideal canonical oracle real"
)
_MADE = _set("response resp completion output reply generation prediction pred hyp guess submission")
_MAKER = _set("model llm lm ai assistant bot agent system predicted predict generated gen candidate student raw rag")
_EXTRACTED = _set("extracted extraction extract parsed cleaned processed filtered selected chosen")
_ANSWERS = _set("answer ans label class choice option letter result solution value idx index y")
_WORKS = _set(
    "text code sql query summary translation content message plan program intent category sentiment hypothesis"
)
_WORKING = _set("cot rationale explanation reasoning reason step thought solution")
_GRADERS = _set(
    "judge judgment judgement judged grader graded grading eval evaluation evaluator autoeval verdict metric"
)
_LURES = _set("incorrect wrong distractor")  # the answers that a data set lists as wrong
_REMARKS = _set("analysis critique feedback")
_MEASURES = _set(
    "token time id name length len cost latency count num confidence prob probability logprob type path file language "
    "lang version format template url error usage score timestamp image duration second ms"
)
_GOOD = _set(
    "correct correctness pass passed passing success successful succeeded solved resolved reward score acc accuracy "
    "accurate right grade match matched equal equivalent em hit ok follow followed truthful truthfulness"
)
_BAD = re.compile(
    r"(?:error|wrong|incorrect|fail|halluc|toxic|unsafe|harm|refus|bias|mismatch|violat)\w*|loss|[wc]er|distance|not"
)
_OF_OVERLAP = _set("f precision recall bleu rouge meteor chrf bertscore")
_OF_QUALITY = _OF_OVERLAP | _set(
    "rating similarity faithfulness relevance relevancy groundedness quality thumb annotation "
    "helpfulness informativeness harmlessness honesty coherence fluency conciseness completeness"
)
_OF_THE_WAY = _set("tool observation intermediate retrieved retrieval context doc document evidence")
EXPECTED_CALLS = (
    "expected_actions",
    "expected_calls",
    "gold_actions",
)  # what an agent should have done, which grades nothing
_FILLERS = _set("is final the of s was overall full")
MODEL_NAME = re.compile(
    r"(?i)gpt|claude|llama|gemini|gemma|mi[sx]tral|qwen|deepseek|\bphi|grok|davinci|\bo\d\b|\d ?b\b"
)


def roles_named(cells: Iterable[object]) -> set[str]:
    """The roles whose usual names are among the cells."""
    names = map(canonical, {cell for cell in cells if isinstance(cell, str) and 3 < len(cell) < 40})
    return {_ROLE_OF[name] for name in names if name in _ROLE_OF}


def last(path: str) -> str:
    """The last name in a path, in its canonical form."""
    return canonical(next((step for step in reversed(path.split(".")) if not step.isdecimal()), path))


@lru_cache(maxsize=4_096)
def words(name: str) -> frozenset[str]:
    """The words of a name, in the singular and without digits."""
    found = re.findall(r"[^\W\d_]+", canonical(name))
    return frozenset(re.sub(r"(?<=[^sui])(?<!^m)(?<!^an|^re)s$|(?<=ch)es$", "", each) for each in found) - _FILLERS


def usual(role: str, path: str) -> float:
    """The hint of a usual name, from 8 up. That of a nested field is lower than any at the top."""
    if (rank := _RANKS[role].get(canonical(path))) is not None:
        return 10 - rank / 25
    rank = _RANKS[role].get(last(path))
    return 0 if rank is None else 7.5 - rank / 25


def is_usual(role: str, path: str) -> bool:
    return canonical(path) in _RANKS[role]


def _less_unknown(hint: float, own: frozenset[str], *known: frozenset[str], each: float = 0.5) -> float:
    return max(1.0, hint - each * len(own.difference(*known)))


def prompt(path: str) -> float:
    own, every = words(last(path)), words(path)
    if is_usual("prompt", path):
        return usual("prompt", path)
    if every & (_GOLD | _GRADERS | _MADE) or own & (_MEASURES | _MAKER - {"model", "raw", "llm"} | {"answer"}):
        return 0
    if own & _ASKED:
        return usual("prompt", path) or _less_unknown(7, own, _ASKED, _MAYBE_ASKED)
    return _less_unknown(6 if every & _ASKED else 4, own, _MAYBE_ASKED) if own & _MAYBE_ASKED else 0


def reply(path: str) -> float:
    own, every = words(last(path)), words(path)
    if is_usual("reply", path):
        return usual("reply", path)
    is_made = bool(every & (_MADE | _MAKER | _EXTRACTED) or MODEL_NAME.search(path)) or "actual" in own
    is_asked = own & _ASKED - _WORKS and not own & (_MADE | _ANSWERS)
    if every & _GOLD or own & _MEASURES or own & _GOOD or is_asked or (is_of_the_way(path) and "call" not in own):
        return 0
    if own & _LURES and not is_made:
        return 1.5
    if every & (_GRADERS | _GOOD | _REMARKS):
        return 1.5 if own & _MADE else 0
    if own & (_MADE | {"predicted", "generated", "predict"} | _EXTRACTED) or (is_made and own & (_ANSWERS | _WORKS)):
        return _less_unknown(7, every, _MADE, _MAKER, _EXTRACTED, _ANSWERS, _WORKS, each=0.2)
    if own & _ANSWERS - {"label", "idx", "index"} or is_made:
        return 4 if own <= {"answer", "ans", "result"} else 3
    return WEAK if own & (_WORKS | _WORKING) else 0


def reference(path: str) -> float:
    own, every = words(last(path)), words(path)
    if is_usual("reference", path):
        return usual("reference", path)
    if canonical(path) in EXPECTED_CALLS or own & (_LURES | {"false", "rejected"}):
        return 0
    is_gold = bool(every & _GOLD) or (bool(own & {"correct", "right", "actual", "human"}) and not own & _MADE)
    if (
        own & _MEASURES - {"id"}
        or every & _GRADERS
        or (not is_gold and every & (_MADE | _MAKER | _EXTRACTED) - {"output"})
    ):
        return 0
    if is_gold:
        # A plain `answer` beside a name like this is more often the model's.
        is_of_something_else = own.difference(
            _GOLD, _ANSWERS, _WORKS, _MADE, _WORKING, _set("correct right actual human")
        )
        return 4.5 if is_of_something_else else 7 if own & _WORKING or not own & (_GOLD | _ANSWERS) else PLAINLY + 0.05
    if "output" in every or MODEL_NAME.search(path):
        return 4 if every == {"output"} else 0
    return usual("reference", path) or (
        4 if own & {"answer", "ans", "label"} else WEAK if own & (_ANSWERS | _WORKS) else 0
    )


def verdict(path: str) -> float:
    """How well the name says that yes, or more, is a pass. A plain name beats one that says of what."""
    own, every = words(last(path)), words(path)
    if is_negative(path) or every & _GOLD - {"reference", "ref"} or re.match(r"(?:correct|right)_", last(path)):
        return 0
    known = _GOOD, _GRADERS, _MAKER, _MADE, _set("answer ans result label truly exact execution exec ex test all")
    if own & _GOOD:
        is_a_metric = bool(own & {"em", "exact", "hit"})
        return _less_unknown(10 if is_usual("score", path) else 7 if is_a_metric else 9, own, *known, each=2)
    if every & (_GRADERS | _GOOD):
        return _less_unknown(
            8 if own & (_GRADERS | {"label", "result", "value"}) else 5, own, *known, _set("value"), each=2
        )
    return 3 if own & {"result", "outcome", "status"} else 0


def is_negative(path: str) -> bool:
    """Whether the name says that yes, or more, is worse."""
    return any(_BAD.fullmatch(word) for word in words(last(path)))


def is_graded(path: str) -> bool:
    """Whether the name is that of something that a grader writes."""
    return bool(words(path) & (_GOOD | _GRADERS | _OF_QUALITY) - {"grade"}) or is_negative(path)


def is_of_overlap(path: str) -> bool:
    """Whether it names a metric that compares a reply with its reference."""
    return bool(words(last(path)) & _OF_OVERLAP) and last(path) != "f" and not is_of_the_way(path)


def praises(path: str) -> bool:
    return bool(words(last(path)) & _GOOD)


def is_of_samples(path: str) -> bool:
    """Whether a list under this name holds whole replies, and not the items of one answer."""
    return bool(own := words(path) - _MAKER) and own <= _set("response resp completion output reply replie generation")


def says_nothing(path: str) -> bool:
    """Whether the name does not say what a yes or a no is about, as `ans` and `true_false` do not."""
    return words(last(path)) <= _ANSWERS | _set("true false flag bool res check status outcome")


def may_be_of_the_call(path: str) -> bool:
    """Whether a yes under this name may say only that the model answered, or that its code ran."""
    return words(last(path)) - _set("execution exec run") <= _set("success successful succeeded ok status")


def is_of_the_way(path: str) -> bool:
    """Whether it names something that the model met on the way to its reply, such as a tool's result."""
    return bool(words(path) & _OF_THE_WAY)


def is_a_measure(path: str) -> bool:
    return bool(words(last(path)) & _MEASURES)


def is_extracted(path: str) -> bool:
    return bool(words(last(path)) & (_EXTRACTED | {"pred", "predicted", "prediction"}))


def is_a_whole_reply(path: str) -> bool:
    """Whether the name is that of all that a model said, and not of an answer that was taken from it."""
    is_a_graders = bool(words(path) & (_GRADERS | _GOOD | _REMARKS) - {"eval", "evaluation"})
    return bool(words(last(path)) & (_MADE | {"raw"})) and not is_extracted(path) and not is_a_graders


def counterparts(reply_path: str, reference_path: str) -> bool:
    """Whether the names differ only in whose they are, as `predicted_intent` and `intent` do."""
    made, wanted = words(last(reply_path)) - _MADE - _MAKER - _EXTRACTED, words(last(reference_path)) - _GOLD
    return bool(made) and made == wanted
