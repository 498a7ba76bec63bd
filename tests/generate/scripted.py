"""A scripted generator and target for word problems. The generator can be told to be wrong in many ways."""

import itertools
import json
import re
from random import Random

# Each shape of question: its template and its right solver.
SHAPES = [
    ("A shop has {a} boxes of {b} pens and sells {c} pens. How many pens are left?", "a * b - c"),
    ("A farm has {a} cows, buys {b} and then sells {c}. How many cows does it have?", "a + b - c"),
    ("A van makes {a} trips with {b} crates, and one more with {c}. How many crates is that?", "a * b + c"),
    ("Each of {a} teams has {b} players and {c} coaches. How many people are there?", "a * (b + c)"),
]
RANGES = {"a": {"min": 5, "max": 99}, "b": {"min": 5, "max": 99}, "c": {"min": 1, "max": 20}}


def parse(text):
    for template, solver in SHAPES:
        if found := re.search(re.sub(r"\\\{(\w)\\\}", r"(?P<\1>\\d+)", re.escape(template)), " ".join(text.split())):
            return template, solver, {name: int(value) for name, value in found.groupdict().items()}
    return None


def truth(text):
    parsed = parse(text)
    return parsed and eval(parsed[1], {}, parsed[2])


def seeds(count):
    rng = Random(0)
    prompts = [
        rng.choice(SHAPES)[0].format(a=rng.randint(5, 60), b=rng.randint(5, 60), c=rng.randint(2, 20))
        for _ in range(count)
    ]
    return [{"question": prompt, "answer": truth(prompt)} for prompt in prompts]


def target(call):
    """Wrong exactly when the first number is over 80."""
    parsed = parse(call.prompt)
    return f"The answer is {truth(call.prompt) + (parsed[2]['a'] > 80)}." if parsed else "I cannot answer that."


def wrong_solvers(right, values):
    """The last five are right at the seed's own values, so the known answer cannot catch them."""
    return [
        f"{right} + 1",
        right.replace("*", "+") if "*" in right else "a * b",
        "open('/etc/hostname').read()",
        "1 / 0",
        str(eval(right, {}, values)),
        right.replace("c", str(values["c"])),
        f"{right} + (a - {values['a']})",
        f"{right} + (1 if b > 90 else 0)",
        f"{right} + (5 if a == 77 and c == 3 else 0)",
    ]


class ScriptedGenerator:
    def __init__(self, wrong=0.0, seed=0):
        self.wrong, self.seed, self._turns = wrong, seed, itertools.count()

    def __call__(self, call):
        task = call.body["messages"][0]["content"]
        rng = Random(f"{self.seed} {call.body['messages']} {next(self._turns)}")
        is_wrong = rng.random() < self.wrong
        if task.startswith(("Write one", "A language model got")):
            values = {"a": rng.randint(5, 99), "b": rng.randint(5, 99), "c": rng.randint(2, 20)}
            template, right = rng.choice(SHAPES)
            filler = " ".join(
                rng.sample(["Today", "in town", "as usual", "so they say", "by noon", "it seems", "once more"], 3)
            )
            code = _filled(rng.choice(wrong_solvers(right, values)[:4]) if is_wrong else right, values)
            answer = truth(template.format(**values)) + is_wrong * rng.choice((0, 1, 1))
            return json.dumps({"question": f"{filler}: {template.format(**values)}", "answer": answer, "code": code})
        if task.startswith("These prompts") or not (parsed := parse(task)):
            return '{"title": "word problems"}'
        template, right, values = parsed
        solver = rng.choice(wrong_solvers(right, values)) if is_wrong else right
        if task.startswith("Write Python"):
            return json.dumps({"code": _filled(solver, values)})
        prefix = re.search(r"Question: (.*?)(?:A shop|A farm|A van|Each of)", task)[1]
        offer = {"prompt": prefix + template, "values": values, "params": RANGES} if task.startswith("Turn") else {}
        return (
            "Here it is:\n```json\n"
            + json.dumps(offer | {"solver": f"def solve(a, b, c):\n    return {solver}"})
            + "\n```"
        )


def _filled(expression, values):
    return re.sub(r"\b[abc]\b", lambda name: str(values[name[0]]), expression)
