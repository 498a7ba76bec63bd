"""Solvers that work from a built-in family's prompt alone, to check its own solver against."""

import ast
import calendar
import csv
import operator
import re
from datetime import date, datetime, timedelta
from fractions import Fraction
from math import floor

ORACLES = {}
WEEK = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
SYMBOLS = (
    "H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr "
    "Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe"
)
ELEMENTS = (
    "aluminium 13 antimony 51 argon 18 arsenic 33 beryllium 4 boron 5 bromine 35 cadmium 48 calcium 20 carbon 6 "
    "chlorine 17 chromium 24 cobalt 27 copper 29 fluorine 9 gallium 31 germanium 32 helium 2 hydrogen 1 indium 49 "
    "iodine 53 iron 26 krypton 36 lithium 3 magnesium 12 manganese 25 molybdenum 42 neon 10 nickel 28 niobium 41 "
    "nitrogen 7 oxygen 8 palladium 46 phosphorus 15 potassium 19 rhodium 45 rubidium 37 ruthenium 44 scandium 21 "
    "selenium 34 silicon 14 silver 47 sodium 11 strontium 38 sulfur 16 technetium 43 tellurium 52 tin 50 "
    "titanium 22 vanadium 23 xenon 54 yttrium 39 zinc 30 zirconium 40"
)
CAPITALS = (
    "Abuja Nigeria, Accra Ghana, Bamako Mali, Bangkok Thailand, Belmopan Belize, Bishkek Kyrgyzstan, "
    "Bratislava Slovakia, Bucharest Romania, Budapest Hungary, Caracas Venezuela, Dakar Senegal, Doha Qatar, "
    "Dushanbe Tajikistan, Gaborone Botswana, Hanoi Vietnam, Havana Cuba, Islamabad Pakistan, Kampala Uganda, "
    "Kathmandu Nepal, Kigali Rwanda, Kingston Jamaica, Lilongwe Malawi, Lima Peru, Lisbon Portugal, "
    "Ljubljana Slovenia, Lusaka Zambia, Madrid Spain, Managua Nicaragua, Montevideo Uruguay, Muscat Oman, "
    "Nairobi Kenya, Ottawa Canada, Paramaribo Suriname, Paris France, Quito Ecuador, Rabat Morocco, Riga Latvia, "
    "Santiago Chile, Tallinn Estonia, Tashkent Uzbekistan, Tegucigalpa Honduras, Thimphu Bhutan, Tokyo Japan, "
    "Vientiane Laos, Vilnius Lithuania, Warsaw Poland, Windhoek Namibia, Zagreb Croatia"
)
PREFIXES = {"kilo": 10**9, "": 10**6, "centi": 10**4, "milli": 10**3, "micro": 1}
SIZES = {"inches": 1, "feet": 12, "yards": 3 * 12, "miles": 1760 * 3 * 12, "ounces": 1, "pounds": 16, "stone": 224}
SIZES |= {"US pints": 16, "US gallons": 128, "seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: Fraction}


def oracle(*names):
    def register(function):
        ORACLES.update(dict.fromkeys(names, function))
        return function

    return register


def find(pattern, text):
    return re.search(pattern, text)[1]


def numbers(text):
    return [Fraction(each.replace(",", "")) for each in re.findall(r"-?\d+(?:,\d{3})*(?:\.\d+)?", text)]


def dates(text):
    return [datetime.strptime(each, "%d %B %Y").date() for each in re.findall(r"\d+ [A-Z][a-z]+ \d{4}", text)]


def half_up(value, places=0):
    return Fraction(floor(value * 10**places + Fraction(1, 2)), 10**places)


def yes_no(truth):
    return "yes" if truth else "no"


def letter_of(option, prompt):
    (letter,) = re.findall(rf"^([A-G])\. {option}$", prompt, re.MULTILINE)
    return letter


def value_of(node):
    match node:
        case ast.BinOp():
            return OPERATORS[type(node.op)](value_of(node.left), value_of(node.right))
        case ast.BoolOp():
            return (all if isinstance(node.op, ast.And) else any)(map(value_of, node.values))
        case ast.UnaryOp(op=ast.Not()):
            return not value_of(node.operand)
    return node.value


def follow(start, links, step):
    """Spreads what is known along links, which may come in any order."""
    known = dict([start])
    for _ in links:
        known |= {new: step(known[old], *rest) for new, *rest, old in links if old in known}
    return known


def atomic_number(element):
    if element in SYMBOLS.split():
        return SYMBOLS.split().index(element) + 1
    return int(find(rf"\b{element} (\d+)", ELEMENTS))


@oracle("addition", "subtraction", "multiplication", "division", "precedence")
def arithmetic(prompt):
    return value_of(ast.parse(find(r"What is (.+)\?", prompt), mode="eval").body)


@oracle("percentage")
def percentage(prompt):
    percent, whole = numbers(prompt)
    return whole / 100 * percent


@oracle("comparison", "decimal-comparison")
def comparison(prompt):
    low, high = sorted(numbers(prompt))
    assert low != high
    return high if "larger" in prompt else low


@oracle("fraction-comparison")
def fractions(prompt):
    left, right = map(Fraction, re.findall(r"\d+/\d+", prompt))
    return yes_no(left > right if "greater" in prompt else left < right)


@oracle("letter-count")
def letter_count(prompt):
    letter, text = re.findall(r'"(.+?)"', prompt)
    return sum(each == letter for each in text)


@oracle("reverse-spelling")
def reverse_spelling(prompt):
    return "".join(reversed(find(r'"(.+?)"', prompt)))


@oracle("item-count")
def item_count(prompt):
    listed, question = prompt.split("How many")
    items, (bound,) = [int(each) for each in re.findall(r"\d+", listed)], numbers(question) or [2]
    meeting = sum(item > bound if "greater" in question else item % bound == 0 for item in items)
    return len(items) - meeting if " not " in question else meeting


@oracle("date-offset")
def date_offset(prompt):
    days = int(numbers(prompt)[0])
    return date.fromordinal(dates(prompt)[0].toordinal() + (-days if "before" in prompt else days)).isoformat()


@oracle("days-between")
def days_between(prompt):
    start, end = dates(prompt)
    return (end - start).days


@oracle("weekday")
def weekday(prompt):
    week = WEEK[::-1] if "before" in prompt else WEEK
    return letter_of((week * 2)[week.index(find(r"Today is (\w+)", prompt)) + int(numbers(prompt)[0]) % 7], prompt)


@oracle("timeline")
def timeline(prompt):
    ((first, year),) = re.findall(r"The (\w+) was built in (\d+)", prompt)
    links = re.findall(r"The (\w+) was built (\d+) years (\w+) the (\w+)", prompt)
    years = follow((first, int(year)), links, lambda year, gap, way: year + int(gap) * (1 if way == "after" else -1))
    return years[find(r"year was the (\w+)", prompt)]


@oracle("metric-conversion")
def metric(prompt):
    source, target = re.findall(r"(\w*)(?:metres|grams|litres)", prompt)
    return (numbers(prompt) or [Fraction(1)])[0] * PREFIXES[source] / PREFIXES[target]


@oracle("mixed-units")
def mixed_units(prompt):
    wanted, count, large, rest, small = re.search(
        r"many (.+) are there in (\d+) (.+) and (\d+) (.+)\?", prompt
    ).groups()
    return Fraction(int(count) * SIZES[large] + int(rest) * SIZES[small], SIZES[wanted])


@oracle("liars")
def liars(prompt):
    ((first, told),) = re.findall(r"(?<=\. )(\w+) (tells the truth|lies)\.", prompt)
    links = [(new, verb, old) for new, old, verb in re.findall(r"(\w+) says that (\w+) (tells|does not)", prompt)]
    honest = follow((first, told != "lies"), links, lambda honest, verb: honest if verb == "tells" else not honest)
    return yes_no(honest[find(r"Does (\w+)", prompt)])


@oracle("boolean-logic")
def boolean_logic(prompt):
    return str(value_of(ast.parse(find(r": (.+)", prompt), mode="eval").body)).lower()


@oracle("ranking")
def ranking(prompt):
    clues = re.findall(r"(\w+) finished immediately (\w+) (\w+)", prompt)
    ahead = dict((other, one) if way == "before" else (one, other) for one, way, other in clues)
    assert len(ahead) + 1 == numbers(prompt)[0]
    runner, place = find(r"place did (\w+)", prompt), 1
    while runner in ahead:
        runner, place = ahead[runner], place + 1
    return place


@oracle("sorting")
def sorting(prompt):
    return sorted(map(int, re.findall(r"\d+", prompt)))[:: -1 if "descending" in prompt else 1]


@oracle("swap-tracking")
def swaps(prompt):
    boxes = dict.fromkeys(range(1, int(numbers(prompt)[0]) + 1), False) | {int(find(r"in box (\d+)", prompt)): True}
    for one, other in re.findall(r"(\d+) and (\d+)", prompt):
        boxes[int(one)], boxes[int(other)] = boxes[int(other)], boxes[int(one)]
    return max(boxes, key=boxes.get)


def table_in(prompt):
    lines = [line.strip("| ").replace(" | ", ",") for line in prompt.splitlines() if re.match(r"\| \w|\w+,", line)]
    return list(csv.DictReader(lines))


@oracle("table-lookup")
def table_lookup(prompt):
    (row,) = [row for row in table_in(prompt) if row["Store"] == find(r"did store (\w+)", prompt)]
    return int(row[find(r"sell in (\w+)", prompt)])


@oracle("table-total")
def table_total(prompt):
    return sum(int(row["Units"]) for row in table_in(prompt) if (row["Region"] == "North") != ("is not" in prompt))


@oracle("needle")
def needle(prompt):
    locker = find(r"of locker (\d+)", prompt)
    (code,) = re.findall(rf"Locker {locker} has the code (\d+)", prompt)
    return int(code)


@oracle("latest-value")
def latest_value(prompt):
    return int(dict(re.findall(r"Crate (\d+) moves to bay (\d+)", prompt))[find(r"is crate (\d+)", prompt)])


@oracle("word-limit")
def word_limit(prompt):
    limit = "max_words" if "at most" in prompt else "min_words" if "at least" in prompt else "words"
    return {limit: numbers(prompt)[0], "required": [find(r'"(\w+)"', prompt)]}


@oracle("bullet-list")
def bullet_list(prompt):
    count, case = numbers(prompt)[0], find(r"Use (\w+) letters", prompt)
    return {"bullets": count, "lines": count, case: True, "forbidden": [find(r'word "(\w+)"', prompt)]}


@oracle("elements")
def elements(prompt):
    return sum(map(atomic_number, re.search(r"elements (\w+) and (\w+)", prompt).groups()))


@oracle("capitals")
def capitals(prompt):
    if "Which country" in prompt:
        return letter_of(find(find(r"has (\w+) as", prompt) + r" (\w+)", CAPITALS), prompt)
    return letter_of(find(r"(\w+) " + find(r"capital of (\w+)", prompt) + r"\b", CAPITALS), prompt)


@oracle("dose")
def dose(prompt):
    weight, per_kg, maximum, doses, milligrams, millilitres = numbers(prompt)
    return half_up(min(weight * per_kg, maximum) / doses / (milligrams / millilitres), 1)


@oracle("drip-rate")
def drip_rate(prompt):
    volume, hours, minutes, drops = numbers(prompt)
    return half_up(volume / (hours * 60 + minutes) * drops)


@oracle("compound-interest")
def compound_interest(prompt):
    deposit, rate, years = numbers(prompt)
    balance = deposit
    for _ in range(int(years)):
        balance += balance * rate / 100
    return half_up(balance - deposit if "total interest" in prompt else balance, 2)


@oracle("tax-brackets")
def tax(prompt):
    income, owed = numbers(prompt)[-1], 0
    for rate, low, *_ in reversed([numbers(line) for line in prompt.splitlines() if line.startswith("- ")]):
        if income > low:
            owed, income = owed + (income - low) * rate / 100, low
    return owed


@oracle("filing-deadline")
def deadline(prompt):
    (day,), left = dates(prompt), int(find(r"due (\d+)", prompt))
    while left > 0 or day.isoweekday() > 5:
        day += timedelta(days=1)
        left -= "calendar days" in prompt or day.isoweekday() <= 5
    return day.isoformat()


@oracle("estate-share")
def estate(prompt):
    worth, debts, legacy, percent, children = numbers(prompt)
    net = worth - debts
    spouse = net if net < legacy else legacy + (net - legacy) * percent / 100
    return half_up(spouse if "does the spouse" in prompt else (net - spouse) / children, 2)


def given(function):
    return lambda prompt: function(*numbers(prompt))


def conversion_factor(prompt):
    source, target = re.search(r"amount in (.+) to get it in (.+)\?", prompt).groups()
    return Fraction(SIZES[source], SIZES[target]) if source in SIZES else metric(prompt)


PREREQUISITES = {
    "which is larger": comparison,
    "the difference without its sign": given(lambda a, b: max(a, b) - min(a, b)),
    "the product with the last digit": given(lambda a, b: a * int(str(b)[-1])),
    "the product with the tens": given(lambda b, a: a * int(str(b)[:-1] + "0")),
    "the product": arithmetic,
    "the first cross product": arithmetic,
    "the second cross product": arithmetic,
    "the spelling": lambda prompt: "-".join(filter(str.isalpha, find(r'"(.+?)"', prompt))),
    "the length of the month": lambda prompt: calendar.monthrange(*dates(prompt)[0].timetuple()[:2])[1],
    "the days beyond whole weeks": given(lambda days: days % 7),
    "the conversion factor": conversion_factor,
    "the first atomic number": lambda prompt: atomic_number(find(r"element (\w+)", prompt)),
    "the second atomic number": lambda prompt: atomic_number(find(r"element (\w+)", prompt)),
    "the daily amount": given(lambda weight, per_kg, maximum: min(maximum, weight * per_kg)),
    "the time in minutes": given(lambda hours, minutes: hours * 60 + minutes),
    "the number of drops": given(operator.mul),
    "one year's growth": given(lambda deposit, rate: deposit + deposit * rate / 100),
    "the day of the week": lambda prompt: WEEK[dates(prompt)[0].weekday()],
    "the net estate": given(operator.sub),
}
