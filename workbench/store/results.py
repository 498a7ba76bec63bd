"""Cases, replies and verdicts."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, astuple
from functools import lru_cache
from typing import Any

from workbench.core.episodes import Episode
from workbench.core.messages import Image, Message, ToolCall
from workbench.core.records import Case, Leaf, Logged, Origin, Reply, Result, Token, Values, Verdict
from workbench.core.sampling import evenly
from workbench.store.file import Parameters, Store, to_json

TARGET = ""  # the variant key of the target itself
_PAGE = 5_000
_CASE = """c.seq, c.prompt, c.reference, c.checker, c.source, c.family, c."values", c.seed, c.move, c.extras, c.id,
           c.leader, (SELECT steps FROM episodes WHERE case_seq = c.seq)"""
_RESULT = f"""SELECT {_CASE}, c.origin, c.node, r.id AS reply, r.variant, r.repeat,
           r.text, r.finish_reason, r.reasoning, r.input_tokens, r.output_tokens, r.cost, r.seconds, r.tokens, r.score,
           v.verdict, v.reason, v.extracted, v.symptom, v.checker AS checked_by, v.disputed, l.label, c.uniform,
           r.sent, r.calls, r.tool_calls, r.logged
    FROM cases c CROSS JOIN replies r ON r.case_seq = c.seq JOIN verdicts v ON v.reply = r.id
    LEFT JOIN labels l ON l.case_seq = c.seq AND r.variant = '' AND r.repeat = 0"""
_CASE_COLUMNS = """id, source, family, origin, node, uniform, leader, seed, move, checker, reference, "values", prompt,
    extras"""
_FIRST = "r.variant = '' AND r.repeat = 0"


def _case(row: sqlite3.Row) -> Case:
    _, prompt, reference, checker, source, family, values, seed, move, extras, stored_id, leader, steps = row[:13]
    more = json.loads(extras) if extras else {}
    options, tools = tuple(more.get("options", ())), tuple(more.get("tools", ()))
    context = tuple(map(Message.load, more.get("context", ())))
    case = Case(
        prompt, json.loads(reference), checker, options, context, tools, source, family, json.loads(values), seed, move,
        more.get("provenance", {}), leader, steps and Episode(steps), steps and stored_id,
        tuple(Image(**each) for each in more.get("images", ())),
    )  # fmt: skip
    vars(case)["id"] = stored_id  # fills the cache of `Case.id`: hashing is a third of the cost of loading a case
    return case


@lru_cache(maxsize=64)
def _sent(stored: str | None) -> Values:
    return dict(json.loads(stored or "{}"))


@lru_cache(maxsize=64)
def _logged(stored: str | None) -> Logged | None:
    return Logged(**json.loads(stored)) if stored else None


def _result(row: sqlite3.Row) -> Result:
    said = row["tokens"]
    tokens = tuple(Token(text, logprob, tuple(top)) for text, logprob, top in (json.loads(said) if said else ()))
    reply: list[Any] = [*row[18:25], tokens, row["score"], (0, 0), _sent(row["sent"]), row["calls"]]
    reply += [ToolCall.load_all(json.loads(row["tool_calls"])) if row["tool_calls"] else (), _logged(row["logged"])]
    verdict = Verdict(
        row["verdict"], row["reason"], row["extracted"], row["symptom"], row["checked_by"], bool(row["disputed"])
    )
    leaf = Leaf(row["node"], bool(row["uniform"])) if row["node"] else None
    return Result(_case(row), Reply(*reply), verdict, row["label"], row["origin"], leaf)


def _case_row(case: Case, origin: Origin, leaf: Leaf | None = None) -> tuple[Any, ...]:
    extras = {name: value for name in ("options", "tools", "provenance") if (value := getattr(case, name))}
    extras |= {"context": [each.dump() for each in case.context]} if case.context else {}
    extras |= {"images": [each._asdict() for each in case.images]} if case.images else {}
    place = (leaf.key, leaf.uniform) if leaf else (None, False)
    content = to_json(case.reference), to_json(dict(case.values)), case.prompt, to_json(extras) if extras else None
    return case.id, case.source, case.family, origin, *place, case.leader, case.seed, case.move, case.check, *content


def _reply_row(reply: Reply, logprobs: bool = False) -> tuple[Any, ...]:
    tokens = to_json([astuple(token) for token in reply.tokens]) if logprobs else None
    usage = min(reply.input_tokens, 2**40), min(reply.output_tokens, 2**40), reply.cost, reply.seconds
    sent = to_json(reply.sent) if reply.sent else None
    said = reply.finish_reason, *usage, reply.score, reply.text, reply.reasoning, tokens, sent, reply.calls
    return *said, to_json([each.dump() for each in reply.tool_calls]) if reply.tool_calls else None, logged_json(reply)


def logged_json(reply: Reply) -> str | None:
    return to_json(asdict(reply.logged)) if reply.logged else None


def _verdict_row(verdict: Verdict) -> tuple[Any, ...]:
    return verdict.verdict, verdict.checker, verdict.symptom, verdict.extracted, verdict.reason, verdict.disputed


def add_recorded(store: Store, rows: Sequence[tuple[Case, Reply, Verdict]]) -> None:
    """Adds cases that the session does not have to its baseline, each with its first reply."""
    with store.writing():
        seq, reply_id = (store.value(f"SELECT coalesce(max(rowid), 0) + 1 FROM {e}") for e in ("cases", "replies"))
        store.insert_all(
            f"cases (seq, verdict, symptom, {_CASE_COLUMNS})",
            [(at, v.verdict, v.symptom, *_case_row(case, "baseline")) for at, (case, _, v) in enumerate(rows, seq)],
        )
        store.insert_all(
            "replies", [(reply_id + at, seq + at, TARGET, 0, None, *_reply_row(row[1])) for at, row in enumerate(rows)]
        )
        store.insert_all("verdicts", [(at, *_verdict_row(row[2])) for at, row in enumerate(rows, reply_id)])
        store.insert_all("episodes", [(at, c.episode.stored) for at, (c, _, _) in enumerate(rows, seq) if c.episode])


def add_cases(store: Store, cases: Sequence[Case], origin: Origin, leaf: Leaf | None = None) -> None:
    """Adds cases to the session. One that was waiting, or set aside, takes the new origin."""
    with store.writing():
        store.change_all(
            f"""INSERT INTO cases ({_CASE_COLUMNS}) VALUES (?{", ?" * 13})
               ON CONFLICT (id) DO UPDATE SET origin = excluded.origin, node = coalesce(node, excluded.node),
                   uniform = iif(node IS NULL, excluded.uniform, uniform),
                   source = iif(origin = 'aside', excluded.source, source),
                   family = iif(origin = 'aside', excluded.family, family),
                   seed = iif(origin = 'aside', excluded.seed, seed), move = iif(origin = 'aside', excluded.move, move),
                   "values" = iif(origin = 'aside', excluded."values", "values")
               WHERE excluded.origin NOT IN ('pool', 'aside', origin)
                 AND (origin IN ('pool', 'aside') OR excluded.origin = 'baseline')""",
            [_case_row(case, origin, leaf) for case in cases],
        )
        store.change_all(
            "INSERT OR IGNORE INTO episodes SELECT seq, ? FROM cases WHERE id = ?",
            [(case.episode.stored, case.id) for case in cases if case.episode],
        )


def add_case(store: Store, case: Case, origin: Origin, leaf: Leaf | None = None) -> int:
    """Adds a case as `add_cases` does, and gives its place in the session."""
    placed = store.value("SELECT seq FROM cases WHERE id = ? AND origin = ?", [case.id, origin])
    if not placed or case.episode:
        add_cases(store, [case], origin, leaf)
    return int(placed or seq_of(store, case.id) or 0)


def replace_episode(store: Store, case: Case, reply: Reply, verdict: Verdict) -> None:
    """Gives a stored case its steps, if it was read as a chat, and its latest score."""
    seq = add_case(store, case, "baseline")
    extras = {"tools": case.tools, "context": [each.dump() for each in case.context]}
    changed = case.prompt, to_json(extras), to_json(dict(case.values)), seq
    store.change(
        """UPDATE cases SET prompt = ?, extras = ?, "values" = json_patch("values", ?) WHERE seq = ?""", changed
    )
    sql = "UPDATE replies SET score = ?, logged = ?, text = ? WHERE case_seq = ? AND variant = '' AND repeat = 0"
    store.change(sql, [reply.score, logged_json(reply), reply.text, seq])
    set_verdict(store, seq, verdict)


def add_values(store: Store, case_id: str, values: Values) -> None:
    """Adds to a case's metadata, which is no part of its id."""
    store.change('UPDATE cases SET "values" = json_patch("values", ?) WHERE id = ?', [to_json(values), case_id])


def seq_of(store: Store, case_id: str) -> int | None:
    seq: int | None = store.value("SELECT seq FROM cases WHERE id = ?", [case_id])
    return seq


def add_reply(
    store: Store, seq: int, reply: Reply, verdict: Verdict, run: int | None, variant: str = TARGET, repeat: int = 0,
    logprobs: bool = False,
) -> None:  # fmt: skip
    said = _reply_row(reply, logprobs)
    with store.writing():
        store.change(f"INSERT OR IGNORE INTO replies VALUES (NULL{', ?' * 17})", [seq, variant, repeat, run, *said])
        set_verdict(store, seq, verdict, variant, repeat)


def set_verdict(store: Store, seq: int, verdict: Verdict, variant: str = TARGET, repeat: int = 0) -> None:
    with store.writing():
        store.change(
            """INSERT OR REPLACE INTO verdicts
               SELECT id, ?, ?, ?, ?, ?, ? FROM replies WHERE case_seq = ? AND variant = ? AND repeat = ?""",
            [*_verdict_row(verdict), seq, variant, repeat],
        )
        if variant == TARGET and not repeat:
            put_in_force(store, seq)


def put_in_force(store: Store, seq: int) -> None:
    """Copies a case's verdict onto its row, where an index can count it."""
    store.change(
        f"""UPDATE cases SET (verdict, symptom) = (
                SELECT CASE l.label WHEN 'confirmed' THEN 'fail' WHEN 'rejected' THEN 'pass' ELSE v.verdict END,
                       v.symptom
                FROM replies r JOIN verdicts v ON v.reply = r.id LEFT JOIN labels l ON l.case_seq = r.case_seq
                WHERE r.case_seq = cases.seq AND {_FIRST})
            WHERE seq = ? AND origin != 'aside'""",
        [seq],
    )


def stored(store: Store, case_id: str, variant: str = TARGET, repeat: int = 0) -> tuple[Result, bool] | None:
    """The result, and whether logprobs were asked for with it."""
    where, key = "WHERE c.id = ? AND r.variant = ? AND r.repeat = ?", [case_id, variant, repeat]
    # Before a call there is seldom one, and a narrow query is quicker to say so.
    if not store.value(f"SELECT 1 FROM cases c JOIN replies r ON r.case_seq = c.seq {where}", key):
        return None
    rows = store.rows(f"{_RESULT} {where}", key)
    return (_result(rows[0]), rows[0]["tokens"] is not None) if rows else None


def get(store: Store, case_id: str) -> Result | None:
    found = stored(store, case_id)
    return found and found[0]


def get_all(store: Store, case_ids: Iterable[str]) -> list[Result]:
    return [result for case_id in case_ids if (result := get(store, case_id))]


def at(store: Store, seqs: Sequence[int]) -> dict[int, Result]:
    rows = store.rows(f"{_RESULT} WHERE {_FIRST} AND c.seq IN (SELECT value FROM json_each(?))", [to_json(list(seqs))])
    return {row["seq"]: _result(row) for row in rows}


def _pages(store: Store, sql: str, parameters: Parameters) -> Iterator[sqlite3.Row]:
    last = 0
    while rows := store.rows(f"{sql} AND c.seq > ? ORDER BY c.seq LIMIT {_PAGE}", [*parameters, last]):
        yield from rows
        last = rows[-1]["seq"]


def first_results(store: Store, source: str | None = None) -> Iterator[Result]:
    """Every case that counts, with the target's first reply, in input order."""
    sql = f"{_RESULT} WHERE {_FIRST} AND +c.verdict IS NOT NULL AND (?1 IS NULL OR c.source = ?1)"
    return map(_result, _pages(store, sql, [source]))


def of_baseline(store: Store, source: str, most: int) -> list[Result]:
    """Up to this many of a source's baseline cases, from all over it."""
    seqs = store.column("SELECT seq FROM cases WHERE verdict > '' AND origin = 'baseline' AND source = ?", [source])
    return list(at(store, evenly(sorted(seqs), most)).values())


def of_run(store: Store, run: int) -> list[Result]:
    return [_result(row) for row in store.rows(f"{_RESULT} WHERE r.run = ? ORDER BY r.id", [run])]


def every_reply(store: Store, case_id: str | None = None) -> list[tuple[int, str, int, Result]]:
    """The place, variant and repeat of each reply with its result, for one case or for all."""
    where, parameters = ("WHERE c.id = ?", [case_id]) if case_id else ("", [])
    rows = store.rows(f"{_RESULT} {where} ORDER BY c.seq, r.variant, r.repeat", parameters)
    return [(row["seq"], row["variant"], row["repeat"], _result(row)) for row in rows]


def further_replies(store: Store) -> dict[str, list[dict[str, Any]]]:
    """The repeats and the variants' replies, by case."""
    found: dict[str, list[dict[str, Any]]] = {}
    for row in store.rows(
        f"""SELECT c.id, r.variant, r.repeat, r.text AS response, v.verdict, v.reason
            FROM replies r JOIN cases c ON c.seq = r.case_seq JOIN verdicts v ON v.reply = r.id WHERE NOT ({_FIRST})"""
    ):
        found.setdefault(row["id"], []).append({name: row[name] for name in row.keys()[1:]})
    return found


def cases(store: Store, source: str | None = None) -> list[Case]:
    """The cases of a source or of all, asked or not."""
    sql = f"SELECT {_CASE} FROM cases c WHERE c.origin != 'aside' AND (?1 IS NULL OR c.source = ?1)"
    return list(map(_case, _pages(store, sql, [source])))


def count(store: Store, source: str) -> int:
    return int(store.value("SELECT count(*) FROM cases WHERE origin != 'aside' AND source = ?", [source]))


def case(store: Store, case_id: str) -> Case | None:
    rows = store.rows(f"SELECT {_CASE} FROM cases c WHERE c.id = ?", [case_id])
    return _case(rows[0]) if rows else None


def known_ids(store: Store) -> set[str]:
    return set(store.column("SELECT id FROM cases"))


def data_sets(store: Store) -> list[str]:
    """The names of the data sets, in input order. The prompts that the user edited are not one."""
    return store.column(
        """SELECT source FROM cases WHERE family IS NULL AND origin != 'aside' AND move IS NOT 'edited'
           GROUP BY 1 ORDER BY min(seq)"""
    )


def checkers(store: Store) -> list[str]:
    """The checkers that cases name for themselves."""
    return store.column("SELECT DISTINCT checker FROM cases WHERE checker IS NOT NULL")


def has_replies(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM replies LIMIT 1"))


def plan(store: Store, run: int, planned: Sequence[Case], origin: Origin) -> None:
    with store.writing():
        add_cases(store, planned, origin)
        store.change(
            "INSERT OR IGNORE INTO planned SELECT ?, seq FROM cases WHERE id IN (SELECT value FROM json_each(?))",
            [run, to_json([case.id for case in planned])],
        )


def planned(store: Store, run: int) -> list[Case]:
    sql = f"SELECT {_CASE} FROM planned p JOIN cases c ON c.seq = p.case_seq WHERE p.run = ? ORDER BY c.seq"
    return [_case(row) for row in store.rows(sql, [run])]


def unanswered(store: Store, run: int, repeats: int = 1) -> int:
    """The replies that a run's planned cases still lack."""
    return int(
        store.value(
            """SELECT total(?2 - (SELECT count(*) FROM replies r
                                  WHERE r.case_seq = p.case_seq AND variant = '' AND repeat < ?2))
               FROM planned p WHERE p.run = ?1""",
            [run, repeats],
        )
    )
