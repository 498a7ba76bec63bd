"""What the heads learn from, and the part of it that is generated: requests, constraints and filler."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

Part = tuple[str, float]  # a stretch of a sentence, and the constraints that it carries
Line = tuple[Part, ...]
_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"<(\w+)>")
# A subject leaves more replies open than a demand on the reply itself does.
SUBJECT, _FACT = 0.6, 0.3


@dataclass
class Examples:
    lines: list[Line] = field(default_factory=list)
    counted: list[tuple[str, float]] = field(default_factory=list)  # whole prompts, with their constraints
    nested: list[tuple[str, str]] = field(default_factory=list)  # a general prompt, and a special case of it
    alike: list[tuple[str, str]] = field(default_factory=list)

    def __add__(self, other: Examples) -> Examples:
        return Examples(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )


def text_of(line: Line) -> str:
    return "".join(text for text, _ in line)


def _options(block: str) -> list[str]:
    """Split at new lines, and at the bars that are outside braces."""
    options, depth = [""], 0
    for character in block.strip("\n"):
        depth += (character == "{") - (character == "}")
        if character in "|\n" and not depth:
            options.append("")
        else:
            options[-1] += character
    return options


class PromptWriter:
    def __init__(self, seed: int) -> None:
        self.rng = Random(seed)
        files = sorted(Path(__file__).with_name("phrases").glob("*.toml"))
        tables = {name: value for path in files for name, value in tomllib.loads(path.read_text("utf-8")).items()}
        self._lists = {name: _options(value) for name, value in tables.items() if isinstance(value, str)}
        self.kinds = {
            name: {form: _options(block) for form, block in value.items()}
            for name, value in tables.items()
            if isinstance(value, dict)
        }

    def fill(self, template: str) -> str:
        while (chosen := _CHOICE.sub(lambda match: self.rng.choice(match[1].split("|")), template)) != template:
            template = chosen
        return _SLOT.sub(lambda match: self.fill(self.rng.choice(self._lists[match[1]])), template)

    def constraint(self, form: str, kind: str = "") -> str:
        kind = kind or self.rng.choice([name for name, forms in self.kinds.items() if form in forms])
        return self.fill(self.rng.choice(self.kinds[kind][form]))

    def demand(self, kind: str = "", wanted: str = "") -> Line:
        """A sentence that holds one constraint."""
        kind = kind or self.rng.choice(list(self.kinds))
        if not wanted and "says" in self.kinds[kind] and self.rng.random() < 0.4:
            return _sentence([(self.constraint("says", kind), 1)])
        return _sentence([(self.fill("<wrapper>").removesuffix("@"), 0), (wanted or self.constraint("do", kind), 1)])

    def chain(self) -> list[Line]:
        """One request, with a further constraint inside the sentence at each step."""
        rng = self.rng
        parts: list[Part]
        if rng.random() < 0.35:
            question = self.fill("<question>")
            parts, end, noun = [(question[:-1], 1)], question[-1], 0
        else:
            parts, end, noun = [(self.fill("<ask> a"), 0), (self.fill(" <piece>"), SUBJECT)], ".", 1
        steps, has_topic = [_sentence(parts, end)], not noun
        for _ in range(rng.randint(1, 4)):
            draw = rng.random()
            if not has_topic and draw < 0.6:
                parts.insert(noun + 1, (self.fill(" <about> <subject>"), SUBJECT))
                has_topic = True
            elif noun and rng.random() < 0.3:
                parts.insert(noun, (f" {self.constraint('is') if draw < 0.8 else self.fill('<quality>')}", SUBJECT))
                noun += 1
            elif has_topic and rng.random() < 0.2:
                parts.append((self.fill(" <detail>"), SUBJECT))
            elif rng.random() < 0.75:
                parts.append((rng.choice([" ", " ", ", "]) + self.constraint("with"), 1))
            else:
                parts += [(rng.choice([", and", " and", ", making sure to", ";", ", but"]), 0)]
                parts += [(f" {self.constraint('do')}", 1)]
            steps.append(_sentence(parts, end))
        return steps

    def padded(self, line: Line) -> Line:
        """The same sentence with idle words joined on."""
        (first, carried), *rest = line[:-1]
        # Both phrases are drawn even if they go unused, so that a seed gives the examples that trained the heads.
        opening = self.fill("<before> ")
        before = [(opening, 0.0)] if self.rng.random() < 0.6 else []
        closing = self.fill("<after>")
        after = [(closing, 0.0)] if not before or self.rng.random() < 0.4 else []
        return _sentence([*before, (first[:1].lower() + first[1:], carried), *rest, *after], line[-1][0])

    def filler(self) -> Line:
        text = self.fill("<filler>")
        if self.rng.random() < 0.35:
            text = text[:-1] + self.rng.choice([", and ", ", ", ", but ", "; ", ", so "]) + self.fill("<filler>")
        return ((text, 0),)


def _sentence(parts: list[Part], end: str = ".") -> Line:
    (first, carried), *rest = [part for part in parts if part[0]]
    return ((first[:1].upper() + first[1:], carried), *rest, (end, 0))


def generate(seed: int, count: int) -> Examples:
    """Returns `count` hierarchies. Half the general prompts are padded, so that length is no guide."""
    writer, made = PromptWriter(seed), Examples()
    rng = writer.rng
    for _ in range(count):
        steps, kind = writer.chain(), rng.choice(list(writer.kinds))
        at = rng.randrange(len(steps) - 1)
        wanted = writer.constraint("do", kind)
        padded, filler, other = writer.padded(steps[at]), writer.filler(), writer.demand(kind)
        demand, reworded = writer.demand(kind, wanted), writer.demand(kind, wanted)
        double = _sentence(
            [*writer.demand()[:-1], (rng.choice([", and ", " and ", ", "]), 0), (writer.constraint("do"), 1)]
        )
        extra = writer.padded(writer.demand()) if rng.random() < 0.5 else ((writer.fill("<fact>"), _FACT),)
        made.lines += [*steps, padded, filler, writer.filler(), other, demand, reworded, double, extra]
        made.lines += [((writer.fill("<fact>"), _FACT),), ((writer.fill("<filler>"), 0),)]
        general, specific = text_of(steps[at]), text_of(steps[rng.randrange(at + 1, len(steps))])
        made.nested += [
            (text_of(steps[at]), text_of(steps[at + 1])),
            (rng.choice([text_of(padded), f"{text_of(filler)}\n{general}"]), specific),
            (f"{general} {text_of(demand)}", f"{specific} {text_of(reworded)}"),
        ]
        made.alike.append((text_of(demand), text_of(other)))
        if "with" in writer.kinds[kind]:
            inline = _sentence([*steps[0][:-1], (f" {writer.constraint('with', kind)}", 1)])
            made.lines.append(inline)
            made.alike.append((text_of(inline), f"{text_of(steps[0])} {text_of(other)}"))
    return made
