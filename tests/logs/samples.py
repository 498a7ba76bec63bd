"""Small logs in the layouts that people publish."""

INTENTS = "change_pin", "pin_blocked", "lost_card", "card_arrival"


def sums(count=40, wrong_every=4):
    """For each row: a question, its answer, what the model answered, and whether that is right."""
    for at in range(count):
        a, b = 100 + 7 * at, 13 + 3 * at
        is_right = bool(at % wrong_every)
        yield f"What is {a} + {b}?", a + b, a + b if is_right else a + b + 30, is_right


def worked(answer):
    return f"Add the hundreds first, and then the rest of each number. The answer is {answer}."


def log_of(prompt="prompt", reference="reference", reply="response", **more):
    """Forty sums under these names. Each further field is a function of the row's place and whether it is right."""
    return [
        {prompt: question, reference: wanted, reply: worked(said)} | {name: of(at, ok) for name, of in more.items()}
        for at, (question, wanted, said, ok) in enumerate(sums())
    ]


def essays(**more):
    """Forty replies that no code can check, of which every fourth is poor."""
    return [
        {"prompt": f"Write a note to thank customer {at}.", "response": f"Dear customer {at}, thank you so much."}
        | {name: of(at, bool(at % 4)) for name, of in more.items()}
        for at in range(40)
    ]


def intents(replies=()):
    """Forty messages to classify. The first get these replies, and the rest the right label."""
    rows = [{"text": f"Please help me with matter {at} today.", "gold": INTENTS[at % 4]} for at in range(40)]
    return [row | {"prediction": replies[at] if at < len(replies) else row["gold"]} for at, row in enumerate(rows)]
