"""What holds for any number, date, option or text."""

from fractions import Fraction
from string import ascii_uppercase

from hypothesis import given
from hypothesis import strategies as st

from workbench import check
from workbench.checks.choices.choice import split_options
from workbench.checks.extract.phrases import normal
from workbench.checks.numbers.numerals import as_numeral
from workbench.checks.text.structured import json_values

integers = st.integers(-(10**20), 10**20)
words = st.text("bcdfghjklm", min_size=4, max_size=8)
wordings = st.sampled_from(
    [
        "{0}",
        "**{0:,}**",
        "The answer is {0:,}.",
        "Working it through in 2 steps.\n\nAnswer: {0}",
        "So it is $\\boxed{{{0}}}$.",
        "<think>The answer is 7.</think>I get {0}.",
        "The answer is 7. Wait, that is wrong. The answer is {0}.",
        "#### {0}",
    ]
)
fragments = st.sampled_from(
    ["answer is", "Answer:", "\\boxed{", "}", "<answer>", "(A)", "1/0", "0^-1", "wait", "not", "yes", "or", "\n", "."]
)
noise = st.lists(fragments | st.text(max_size=6), max_size=12).map(" ".join)
references = st.sampled_from([4, "12 km", "B", "yes", "2024-02-04", "1, 2", "valid", "Paris", "] )", {"a": 1}])


@given(integers, wordings)
def test_a_number_passes_in_any_wording(value, wording):
    assert check(wording.format(value), value).verdict == "pass"


@given(integers, st.integers(-1000, 1000).filter(bool), wordings)
def test_another_number_fails_in_any_wording(value, error, wording):
    assert check(wording.format(value + error), value).verdict == "fail"


@given(st.fractions(-(10**6), 10**6, max_denominator=1000))
def test_a_fraction_is_read_exactly(value):
    assert as_numeral(str(value)).value == value


@given(st.decimals(-(10**9), 10**9, places=2))
def test_money_is_read_exactly(value):
    assert as_numeral(f"${value:,}").value == Fraction(value)


@given(st.dates().filter(lambda day: day.year > 999), st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y"]))
def test_a_date_passes_in_any_form(day, form):
    assert check(f"It falls on {day:{form}}.", day.isoformat()).verdict == "pass"


@given(st.lists(words, min_size=2, max_size=12, unique=True), st.data())
def test_an_option_is_found_by_letter_or_by_text(options, data):
    lettered = dict(zip(ascii_uppercase, options, strict=False))
    prompt = "Which?\n" + "\n".join(f"({letter}) {option}" for letter, option in lettered.items())
    picked, right = (data.draw(st.sampled_from(list(lettered))) for _ in range(2))
    assert split_options(prompt) == ("Which?", tuple(options))
    for reply in (f"The answer is ({picked}).", lettered[picked]):
        assert check(reply, right, prompt=prompt).verdict == ("pass" if picked == right else "fail")


@given(st.dictionaries(words, integers | words, max_size=4))
def test_json_is_found_in_prose(value):
    assert json_values(f"Here it is: {value}. Enjoy.".replace("'", '"')) == [value]


@given(words, words)
def test_case_and_punctuation_do_not_change_a_phrase(first, second):
    assert normal(f'"The {first.upper()},  {second}!"') == f"{first} {second}"


@given(noise, references)
def test_any_reply_gets_a_verdict_with_a_reason(reply, reference):
    assert check(reply, reference).reason


@given(noise, references)
def test_a_reply_that_was_cut_off_is_never_counted(reply, reference):
    assert check(reply, reference, finish_reason="length").verdict == "unverified"
