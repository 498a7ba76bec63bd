"""Logs of made-up questions, whose cases may come in groups."""

from random import Random

ENDINGS = ["", " Be brief.", " Thanks!", " Explain why.", " Answer in one line.", " Think it over first."]


def question(number):
    """Fourteen made-up words, which no other number gives."""
    rng = Random(number)
    return " ".join("".join(rng.choices("bdfgklmnprst", k=3)) + rng.choice("aeiou") for _ in range(14)) + "?"


def near_copies(seed, groups=120, failing=lambda group: 0.3):
    """Each question in six wordings that pass or fail together, with a column that is the same for all six."""
    rng, rows = Random(seed), []
    for group in range(groups):
        score = int(rng.random() >= failing(group))
        rows += [{"prompt": question(group) + end, "score": score, "team": f"t{group % 10}"} for end in ENDINGS]
    rng.shuffle(rows)
    return rows


def answered(outcomes):
    """A row for each letter: `p` is right, `f` is wrong and `u` is empty."""
    replies = {"p": "7", "f": "9", "u": ""}
    return [{"prompt": question(at), "reference": 7, "response": replies[each]} for at, each in enumerate(outcomes)]
