CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);

CREATE TABLE families (
    name TEXT PRIMARY KEY,
    toml TEXT NOT NULL,
    level INTEGER NOT NULL DEFAULT 0, -- how far its difficulty was raised
    provenance TEXT NOT NULL DEFAULT '{}' -- JSON; set for a family that a generator wrote
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    spec TEXT NOT NULL, -- JSON
    state TEXT NOT NULL,
    budget INTEGER NOT NULL,
    phase TEXT NOT NULL DEFAULT '',
    waiting TEXT NOT NULL DEFAULT '',
    cause TEXT NOT NULL DEFAULT '',
    remedy TEXT NOT NULL DEFAULT '',
    summary TEXT NOT NULL DEFAULT '',
    started TEXT NOT NULL,
    finished TEXT NOT NULL DEFAULT ''
);

CREATE TABLE commands ( -- from the app or the command line to the worker
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    argument TEXT NOT NULL DEFAULT ''
);

CREATE TABLE cases (
    seq INTEGER PRIMARY KEY, -- input order
    id TEXT NOT NULL UNIQUE, -- a hash of the content
    verdict TEXT, -- in force: a person's label, else the verdict on the target's first reply
    symptom TEXT,
    source TEXT NOT NULL,
    family TEXT,
    origin TEXT NOT NULL,
    node TEXT,
    seed TEXT,
    move TEXT,
    checker TEXT,
    reference TEXT NOT NULL, -- JSON
    "values" TEXT NOT NULL, -- JSON
    prompt TEXT NOT NULL,
    extras TEXT -- JSON: options, context, tools and provenance
);
CREATE INDEX cases_by_verdict ON cases (verdict, origin, source, symptom);
CREATE INDEX cases_by_node ON cases (node, verdict);

CREATE TABLE planned ( -- the cases that a run has set out to ask
    run INTEGER NOT NULL REFERENCES runs,
    case_seq INTEGER NOT NULL REFERENCES cases,
    PRIMARY KEY (run, case_seq)
) WITHOUT ROWID;

CREATE TABLE variants (
    key TEXT PRIMARY KEY, -- a hash of the model, its endpoint and its settings
    settings TEXT NOT NULL -- JSON
);

CREATE TABLE replies (
    id INTEGER PRIMARY KEY,
    case_seq INTEGER NOT NULL REFERENCES cases,
    variant TEXT NOT NULL, -- empty for the target itself
    repeat INTEGER NOT NULL,
    run INTEGER REFERENCES runs,
    finish_reason TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost REAL, -- dollars; NULL when the price is unknown
    seconds REAL NOT NULL,
    score REAL, -- another tool's verdict
    text TEXT NOT NULL,
    reasoning TEXT NOT NULL,
    tokens TEXT, -- JSON; NULL unless logprobs were asked for
    UNIQUE (case_seq, variant, repeat)
);
CREATE INDEX replies_by_run ON replies (run, input_tokens, output_tokens, cost);
CREATE INDEX replies_repeated ON replies (case_seq) WHERE repeat > 0 AND variant = '';
CREATE INDEX replies_scored ON replies (case_seq, score) WHERE score IS NOT NULL;

CREATE TABLE verdicts (
    reply INTEGER PRIMARY KEY REFERENCES replies,
    verdict TEXT NOT NULL,
    checker TEXT NOT NULL,
    symptom TEXT,
    extracted TEXT,
    reason TEXT NOT NULL
);

CREATE TABLE labels (
    case_seq INTEGER PRIMARY KEY REFERENCES cases,
    label TEXT NOT NULL -- confirmed: it is a failure; rejected: it is not
);

CREATE TABLE tags (
    tag TEXT NOT NULL,
    case_seq INTEGER NOT NULL REFERENCES cases,
    PRIMARY KEY (case_seq, tag)
) WITHOUT ROWID;

CREATE TABLE helper_calls ( -- to the generator and the judge
    key TEXT PRIMARY KEY, -- a hash of the model and the request
    role TEXT NOT NULL,
    run INTEGER REFERENCES runs,
    finish_reason TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost REAL,
    text TEXT NOT NULL
);

CREATE TABLE proposals ( -- what the generator offered, and what became of it
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    seed TEXT,
    rejection TEXT -- NULL when it was accepted
);

CREATE VIRTUAL TABLE passages USING fts5 (document UNINDEXED, text, tokenize = 'porter unicode61');

CREATE TABLE nodes (
    key TEXT PRIMARY KEY, -- its path in the search tree
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    state TEXT NOT NULL,
    anchor TEXT,
    score REAL,
    in_flight INTEGER NOT NULL,
    steer TEXT
);

CREATE TABLE modes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    family TEXT,
    rule TEXT,
    counts TEXT NOT NULL,
    status TEXT NOT NULL,
    why TEXT NOT NULL,
    basis TEXT NOT NULL,
    share REAL NOT NULL,
    p_value REAL,
    heading TEXT NOT NULL,
    symptoms TEXT NOT NULL, -- JSON
    central TEXT NOT NULL, -- JSON
    pair TEXT NOT NULL, -- JSON
    own INTEGER NOT NULL,
    name TEXT NOT NULL DEFAULT '',
    label TEXT,
    note TEXT NOT NULL DEFAULT '',
    merged_into INTEGER REFERENCES modes
);

CREATE TABLE mode_cases (
    mode INTEGER NOT NULL REFERENCES modes ON DELETE CASCADE,
    role TEXT NOT NULL, -- member: within the boundary; inside or outside: part of its test
    case_seq INTEGER NOT NULL REFERENCES cases,
    PRIMARY KEY (mode, role, case_seq)
) WITHOUT ROWID;
CREATE INDEX mode_cases_by_case ON mode_cases (case_seq);

CREATE TABLE embeddings (
    key TEXT PRIMARY KEY, -- a hash of the encoder and the text
    vector BLOB NOT NULL -- little-endian float16
);

CREATE TABLE hypotheses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    claim TEXT NOT NULL,
    expectation TEXT NOT NULL,
    outcome TEXT NOT NULL,
    notes TEXT NOT NULL, -- Markdown
    experiment TEXT -- JSON
);

CREATE TABLE evidence (
    hypothesis INTEGER NOT NULL REFERENCES hypotheses ON DELETE CASCADE,
    kind TEXT NOT NULL,
    ref TEXT NOT NULL,
    summary TEXT NOT NULL,
    PRIMARY KEY (hypothesis, kind, ref)
);

CREATE TABLE findings (
    run INTEGER PRIMARY KEY REFERENCES runs,
    hypothesis INTEGER NOT NULL REFERENCES hypotheses ON DELETE CASCADE,
    outcome TEXT NOT NULL,
    summary TEXT NOT NULL,
    "table" TEXT NOT NULL, -- JSON
    figures TEXT NOT NULL -- JSON
);

CREATE TABLE analyses ( -- results that are read whole: signs, the profile, the box map
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    result TEXT NOT NULL, -- JSON
    PRIMARY KEY (kind, subject)
);

CREATE TABLE events ( -- the timeline
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
);

CREATE VIEW results AS -- each case with the target's first reply
SELECT c.seq, c.id, c.source, c.origin, c.prompt, c.reference, r.text AS response, c.verdict, v.reason, c.symptom, l.label
FROM cases c
JOIN replies r ON r.case_seq = c.seq AND r.variant = '' AND r.repeat = 0
JOIN verdicts v ON v.reply = r.id
LEFT JOIN labels l ON l.case_seq = c.seq
WHERE c.verdict IS NOT NULL;
