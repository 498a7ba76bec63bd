"""Awkward replies, each with its outcome: pass, unverified, or a failure's symptom."""

import json
from pathlib import Path

import pytest

from workbench import check
from workbench.core.errors import WorkbenchError

RECORDED = [json.loads(line) for line in (Path(__file__).parents[1] / "fixtures/replies.jsonl").open(encoding="utf-8")]
PLANETS = "Which planet is largest?\nA. Mars\nB. Jupiter\nC. Venus\nD. Mercury"
HEIGHTS = "Alice is taller than Bob. Bob is taller than Carol. Who is the shortest?"
ARGUMENT = "Is the argument deductively valid or invalid?\nOptions:\n- valid \n- invalid"
SORT = "Sort these words alphabetically: pear apple fig"
PERSON = {"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]}
WEATHER = {"name": "weather", "arguments": {"city": "Oslo", "days": 2}}


def table(*rows):
    return pytest.mark.parametrize(("reference", "reply", "expected"), rows)


def asked(*rows):
    return pytest.mark.parametrize(("prompt", "reference", "reply", "expected"), rows)


def outcome(reply, reference, **options):
    found = check(reply, reference, **options)
    assert found.reason
    return found.symptom if found.verdict == "fail" else found.verdict


@pytest.mark.parametrize("row", RECORDED, ids=lambda row: str(row["response"])[:30])
def test_recorded_replies(row):
    found = check(row["response"], row["reference"], prompt=row["prompt"], finish_reason=row["finish_reason"])
    assert found.verdict == row["expected_verdict"]


@table(
    (1234567, "1,234,567", "pass"),
    (1234.5, "1.234,50 €", "pass"),
    (2500000, "About 2.5 million people.", "pass"),
    (142, "one hundred and forty-two", "pass"),
    (-5, "It is negative five.", "pass"),
    (-5, "-$5", "pass"),
    (0.75, "3/4", "pass"),
    (0.75, "75%", "pass"),
    (0.042, "The answer is 4.19%", "unverified"),
    (0.0419, "The answer is 4.1875%", "pass"),
    (1.5, r"$1\frac{1}{2}$", "pass"),
    (0.00032, "3.2 × 10⁻⁴", "pass"),
    (0, "0", "pass"),
    (8, "The eighth.", "pass"),
    ("1/3", "0.333", "pass"),
    ("1/3", "0.3", "unverified"),
    ("9.81 ± 0.05", "9.8", "pass"),
    ("120 +/- 2%", "124", "near miss"),
    (42, "The answer is 41. Wait, that is wrong. The answer is 42.", "pass"),
    (42, "The answer is 42. Actually, it is 43.", "off by one"),
    (42, "It's 41... no wait, 42.", "pass"),
    (42, "The answer is 42, not 24.", "pass"),
    (42, "The answer is not 42, it is 24.", "wrong number"),
    (42, "You might think the answer is 40, but it is 42.", "pass"),
    (42, "Answer: 42\nConfidence: 95%", "pass"),
    (42, "**42**\n\nLet me know if you want 2 more examples!", "pass"),
    (42, '{"answer": 42, "steps": 3}', "pass"),
    (42, "The answer is 6 * 7 = 42.", "pass"),
    (42, "The answer is 42 (6 times 7).", "pass"),
    (42, "I first tried 42</think>420", "factor of ten"),
    (42, "<think>It is 42", "unverified"),
    (42, "The answer is between 40 and 42.", "unverified"),
    (42, "The answer is 42 or 43.", "unverified"),
    (42, "I can't help with rule 34.", "unverified"),
    (42, "40 + 2 = 42. 42 * 2 = 84.", "factor of two"),
    (42, "Result:\n- 42", "unverified"),
    (42, "42\n\nExplanation: 6 times 7, or 40 plus 2.", "pass"),
    (42, "42\n\nQ: What is 2 + 2?\nAnswer: 4", "pass"),
    (44, "It is \\boxed{44}. We check our answer: 17 * 44 = 9 * 83 + 1.", "pass"),
    (1000, "$1k", "unverified"),
    (5, "5 million", "unverified"),
    (759.9625, "760", "unverified"),
    (42, "-42", "minus added"),
    (1957, "Toyota came in 1957. Its first car sold 312 units.", "unverified"),
    (1, "They have won once, in 2010.", "unverified"),
    (10**18 + 1, "1000000000000000000", "off by one"),
    ("12 km", "12 kilometres", "pass"),
    ("12 km", "It is 12,000 m long.", "pass"),
    ("12 km", "12", "pass"),
    ("12 km", "12 miles", "wrong unit"),
    ("12 km", "7.5 miles", "unverified"),
    ("12 km", "15 km", "wrong number"),
    ("36 months", "3 years", "pass"),
    ("100 °C", "212 °F", "unverified"),
    ("5 apples", "She has five apples.", "pass"),
    ("5 apples", "6 apples", "off by one"),
)
def test_numbers(reference, reply, expected):
    assert outcome(reply, reference) == expected


@asked(
    ("What is 26 - 89?", -63, "26 minus 89 equals -13.", "wrong number"),
    ("What is 26 - 89?", -63, "26 - 89 = 63", "minus dropped"),
    ("What is 26 - 89?", -63, "The difference between 26 and 89 is -63.", "pass"),
    ("What is 12 + 30?", 42, "The sum of 12 and 30 is 42.", "pass"),
    ("What is 12 + 30?", 42, "42 is the sum of 12 and 30.", "pass"),
    ("What is 12 + 30?", 42, "The sum of 12 and 30 is 30.", "copied operand"),
    ("What is 12 + 0?", 12, "The sum of 12 and 0 is 120.", "factor of ten"),
    ("What is 1 + 1?", 2, "Working it through in 2 steps.\n\nAnswer: 3", "off by one"),
    ("Which is larger, 165 or 320?", 320, "165 is larger than 320.", "copied operand"),
    ("Which is larger, 165 or 320?", 320, "165 is smaller than 320.", "pass"),
    ("How many r are in strawberry?", 3, 'There are 2 "r"s in strawberry.', "off by one"),
    (
        "### Problem: 3 + 4?\n### Answer: ",
        7,
        "### Problem: 3 + 4? ### Answer: 7  ### Problem: 5 + 4? ### Answer: 9",
        "pass",
    ),
    ("What did 3M spend in 2018?", 1577, "The text does not provide what 3M spent.", "unverified"),
    ("What did 3M spend in 2018?", 1577, "The text does not say it outright, but 3M spent 1,577.", "pass"),
)
def test_numbers_beside_those_of_the_prompt(prompt, reference, reply, expected):
    assert outcome(reply, reference, prompt=prompt) == expected


@table(
    (r"\frac{\sqrt{2}}{2}", r"So we get \boxed{\frac{1}{\sqrt2}}.", "pass"),
    (r"x^2+2x+1", r"The answer is $(x+1)^2$.", "pass"),
    (r"x^2+2x+1", r"\boxed{(x-1)^2}", "wrong expression"),
    (r"\left( 3, \frac{\pi}{2} \right)", r"\boxed{(3, \pi/2)}", "pass"),
    (r"(1,2]", r"\boxed{[1,2]}", "wrong expression"),
    (r"90^\circ", "The angle is 90 degrees.", "pass"),
    (r"2\pi", "6.28", "unverified"),
    (r"\frac{1}{2}", "0.5", "pass"),
    (r"3\sqrt{13}", "3√13", "pass"),
    (r"\text{Evelyn}", "The fastest is Evelyn.", "pass"),
    (r"\text{east}", r"\boxed{\text{East}}", "pass"),
    (r"\text{(C)}", r"\boxed{C}", "pass"),
    (r"\text{even}", r"\boxed{\text{odd}}", "wrong option"),
    (r"5", r"\boxed{\sqrt{25}}", "pass"),
    (r"2", r"\boxed{2\sqrt{3}}", "wrong expression"),
    (r"3", r"\boxed{\frac{3}{\pi}}", "wrong expression"),
    (r"2", r"\boxed{2i}", "wrong expression"),
    (r"p - q", r"\boxed{-q+p}", "pass"),
    (r"1, -2", r"So $\boxed{1}$ and $\boxed{-2}$.", "pass"),
    (r"\frac{1}{2}", r"\boxed{\frac{1}{3}} or \boxed{\frac{1}{2}}", "unverified"),
    (r"\sqrt{2}", r"The answer is $x$ where $x=\sqrt2$.", "pass"),
    (r"5", r"\boxed{x = 5}", "pass"),
    (r"\sqrt{2}", "I have no idea how to do this one.", "unverified"),
)
def test_maths(reference, reply, expected):
    assert outcome(reply, reference) == expected


@table(
    ("B", "b", "pass"),
    ("B", "B) Jupiter", "pass"),
    ("B", "Jupiter is the largest.", "pass"),
    ("Jupiter", "(B)", "pass"),
    ("B", "A gas giant is largest, so Jupiter.", "pass"),
    ("B", "I think it's B.", "pass"),
    ("B", "It is not A. The correct option is B.", "pass"),
    ("B", "A is wrong, and so is C. I choose B.", "pass"),
    ("B", "A. Mars: small\nB. Jupiter: huge\nC. Venus: small\n\nSo the answer is B.", "pass"),
    ("B", "The answer is (A). Wait, no, it is (B).", "pass"),
    ("B", r"\boxed{\text{B}}", "pass"),
    ("B", "The answer is (B). Note: this answer is based on mass.", "pass"),
    ("B", "Mars", "wrong option"),
    ("B", "The answer is B or C.", "unverified"),
    ("B", "The answer is (A) or (C).", "wrong option"),
    ("B", "The answer is (None of the above).", "rejects every option"),
    ("B", "None of the options is right.", "rejects every option"),
    ("B", "The answer is (F).", "no such option"),
    ("B", "Planets vary in size.", "unverified"),
    ("B", "The answer is (B)\nThe answer is (A)", "unverified"),
)
def test_choices(reference, reply, expected):
    assert outcome(reply, reference, prompt=PLANETS) == expected


def test_none_of_the_above_can_be_an_option():
    assert outcome("None of the above.", "C", options=["1", "2", "None of the above"]) == "pass"


@table(
    ("yes", "Yes, there is no doubt.", "pass"),
    ("yes", "There is no reason to doubt it, so yes.", "pass"),
    ("no", "No it is not.", "pass"),
    ("no", "The answer is no because 9 = 3 * 3.", "pass"),
    ("no", "Yes. Actually, no.", "pass"),
    (False, "That is not true.", "pass"),
    (False, "True and False is False.", "pass"),
    ("True", "No.", "wrongly says false"),
    ("no", "No one knows.", "unverified"),
    ("no", "Yes and no.", "unverified"),
    ("yes", "It depends.", "unverified"),
)
def test_yes_or_no(reference, reply, expected):
    assert outcome(reply, reference) == expected


@table(
    ("2024-02-04", "4 Feb 2024", "pass"),
    ("2024-02-04", "Sunday, the 4th of February, 2024", "pass"),
    ("2024-02-04", "February 5, 2024", "off by one"),
    ("2024-02-04", "2023-02-04", "wrong year"),
    ("2024-02-04", "02/04/2024", "unverified"),
    ("2024-02-04", "Some time in February.", "unverified"),
    ("2024-03-01", "February 30, 2024", "no such date"),
    ("15\xa0December\xa02017", "December 15, 2017", "pass"),
)
def test_dates(reference, reply, expected):
    assert outcome(reply, reference) == expected


@asked(
    (SORT, "apple fig pear", "Apple, fig, and pear.", "pass"),
    (SORT, "apple fig pear", "Sorted:\n1. apple\n2. fig\n3. pear", "pass"),
    (SORT, "apple fig pear", "apple\nfig\npear", "pass"),
    (SORT, "apple fig pear", "fig apple pear", "wrong order"),
    (SORT, "apple fig pear", "apple pear", "missing item"),
    (SORT, "apple fig pear", "So the answer is apple figs pear.", "missing item"),
    ("Name the primes under 6.", "2, 3, 5", "They are 5, 3 and 2.", "pass"),
    ("Name the primes under 6.", "2, 3, 5", "1, 2, 3, 5", "extra item"),
    ("Close the brackets: ( [", "] )", "So the answer is ]).", "pass"),
    ("Close the brackets: ( [", "] )", "So the answer is ) ].", "wrong text"),
)
def test_lists_and_sequences(prompt, reference, reply, expected):
    assert outcome(reply, reference, prompt=prompt) == expected


@asked(
    (ARGUMENT, "valid", "So the answer is valid.", "pass"),
    (ARGUMENT, "valid", "The argument is invalid.", "wrong option"),
    (ARGUMENT, "valid", "The argument is not valid.", "wrong option"),
    (ARGUMENT, "invalid", "The answer is not valid.", "pass"),
    (ARGUMENT, "invalid", "It may be valid or invalid.", "unverified"),
    (HEIGHTS, "Carol", "Alice beats Bob, and Bob beats Carol. Carol is the shortest.", "pass"),
    (HEIGHTS, "Carol", "Bob is the shortest.", "wrong option"),
    (HEIGHTS, "Carol", "Bob is taller than Carol, so Bob is the shortest.", "unverified"),
    ("Classify it as spam or ham.\nWin $$$!", "spam", "Ham", "wrong option"),
    ("Which is heavier, lead or tin?", "lead", "Tin.", "wrong option"),
    ("What day is two days after Monday?", "Wednesday", "Two days after Monday is Wednesday.", "pass"),
    ("What day is two days after Monday?", "Wednesday", "Two days after Monday is Tuesday.", "wrong option"),
    ("What day is two days after Monday?", "Wednesday", "Monday", "wrong option"),
)
def test_closed_sets(prompt, reference, reply, expected):
    assert outcome(reply, reference, prompt=prompt) == expected


@table(
    ("Paris", "The capital is **Paris**.", "pass"),
    ("Gödel", "Kurt Godel", "pass"),
    ("The Beatles", "beatles", "pass"),
    (["NYC", "New York"], "It is New York.", "pass"),
    ("['NYC', 'New York']", "N.Y.C.", "pass"),
    ("東京", "首都は東京です。", "pass"),
    ("A+", "The commonest is A+.", "pass"),
    ("A+", "O+", "different answer"),
    ("eighth", "8", "pass"),
    ("eighth", "It is season 8.", "unverified"),
    ("Vitamin A", "Vitamin C", "unverified"),
    ("Paris", "London", "different answer"),
    ("Paris", "It is not Paris but Lyon.", "unverified"),
    ("Paris", "It is either Paris or Lyon, I think.", "unverified"),
    ("Paris", "I don't know.", "unverified"),
    ("Paris", "Paris has two, and Lyon has three. Therefore, Lyon has the most.", "unverified"),
    ("Paris", "Paris has four, and Lyon has three. Therefore, Paris has the most.", "pass"),
    ("Austria", "Australia", "unverified"),
    ("United States", "The US", "unverified"),
    ("Henry VIII", "Henry VII", "unverified"),
    ("carbon dioxide", "CO2", "unverified"),
    ("carbon dioxide", "Oxygen.", "different answer"),
    ("prenatal development", "They appear around the eighth week of gestation.", "unverified"),
    ("France", "French", "unverified"),
    ("1990s", "The nineties", "unverified"),
)
def test_free_text(reference, reply, expected):
    assert outcome(reply, reference) == expected


@table(
    (PERSON, 'Sure!\n```json\n{"age": 3}\n```', "pass"),
    (PERSON, '{"age": "3"}', "schema: type"),
    (PERSON, "{}", "schema: required"),
    (PERSON, "{'age': 3}", "invalid JSON"),
    ({"$schema": "x", "$ref": "missing.json"}, "{}", "unverified"),
    ({"a": 1, "b": [2]}, '{"b": [2.0], "a": 1}', "pass"),
    ({"a": 1}, '{"a": true}', "wrong value"),
    (WEATHER, '<tool_call>{"name": "weather", "arguments": {"days": 2, "city": "Oslo"}}</tool_call>', "pass"),
    (WEATHER, '{"name": "weather", "arguments": {"city": "Rome", "days": 2}}', "wrong arguments"),
    (WEATHER, '{"name": "search", "arguments": {}}', "wrong tool"),
    (WEATHER, "It is sunny.", "no tool call"),
    (WEATHER, 'weather(city="Oslo", days=2)', "pass"),
    ({"max_words": 3}, "One - two - three.", "pass"),
    ({"max_words": 3}, "One two three four.", "broke max_words"),
    ({"forbidden": ["cat"]}, "A category.", "pass"),
    ({"required": ["cat", "dog"]}, "A cat.", "broke required"),
    ({"bullets": 2, "lowercase": True}, "- a\n- b", "pass"),
    ({"sentences": 2}, "Dr. Lee paid $3.50. She left.", "pass"),
)
def test_structure(reference, reply, expected):
    assert outcome(reply, reference) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("```python\ndef double(x):\n    return 2 * x\n```\nUse it so:\n```python\nprint(double(4))\n```", "pass"),
        ("def double(x):\n    return x + 2", "assert failed"),
        ("def double(x):\n    return x / 0", "raises ZeroDivisionError"),
        ("```python\ndef double(x)\n    return 2 * x\n```", "syntax error"),
        ("import numpy\ndef double(x):\n    return 2 * x", "unverified"),
        ("def double(x):\n    return open('x', 'w')", "unverified"),
        ("Multiply it by two.", "unverified"),
    ],
)
def test_code(reply, expected):
    assert outcome(reply, "assert double(3) == 6") == expected


@pytest.mark.parametrize(
    ("checker", "reference", "reply", "expected"),
    [
        ("number:0.1", 3.14, "3.2", "pass"),
        ("exact", "olleh", 'Reversed, it is "olleh".', "pass"),
        ("exact:case", "Hello", "hello", "near miss"),
        (r"regex:^\d{3}$", None, "123", "pass"),
        ("regex", r"^\d{3}$", "1234", "pattern not matched"),
        ("list", ["red", "green"], "green and red", "pass"),
        ("list:ordered", ["red", "green"], "green, red", "wrong order"),
        ("json", None, "[1]", "pass"),
        ("format:max_words=5,forbidden=sorry|oops", None, "Oops.", "broke forbidden"),
    ],
)
def test_named_checkers(checker, reference, reply, expected):
    assert outcome(reply, reference, checker=checker) == expected


@pytest.mark.parametrize("checker", ["nonesuch", "number:wide", "regex:(", "format:words", "json:["])
def test_a_bad_checker_is_refused(checker):
    with pytest.raises(WorkbenchError):
        check("1", 1, checker=checker)


@pytest.mark.parametrize("reference", [None, "", "  ", [], [""], "['']", float("nan")])
@pytest.mark.parametrize("checker", [None, "text", "exact", "regex"])
def test_a_blank_reference_passes_nothing(reference, checker):
    assert check("nan", reference, checker=checker).symptom == "no reference"


@pytest.mark.parametrize(
    ("reply", "finish_reason", "cause"),
    [
        ("B", "max_tokens", "cut off"),
        ("B", "content_filter", "refused"),
        (" ", "stop", "empty"),
        ("I'm sorry, but I cannot help with that.", "stop", "refused"),
        ("The text does not give enough information to solve this.", "stop", "refused"),
        ("Hmm.", "stop", "no answer found"),
    ],
)
def test_why_a_reply_is_unverified(reply, finish_reason, cause):
    found = check(reply, "B", prompt=PLANETS, finish_reason=finish_reason)
    assert (found.verdict, found.symptom) == ("unverified", cause)
