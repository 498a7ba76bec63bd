-- Format 1 kept these two facts inside text: the end of a node's key, and the phrase that shows a run's progress.

ALTER TABLE cases ADD COLUMN uniform INTEGER NOT NULL DEFAULT 0; -- a search drew it without regard to any verdict
UPDATE cases SET uniform = 1 WHERE node GLOB '*/macro';

ALTER TABLE runs ADD COLUMN stage TEXT NOT NULL DEFAULT 'start'; -- where it resumes
UPDATE runs SET stage = CASE
    WHEN phase = 'testing the old modes' THEN 'testing'
    WHEN phase IN ('following regressions', 'preparing', 'searching') THEN 'searching'
    WHEN phase = 'finding modes' THEN 'finding'
    WHEN phase = 'confirming' THEN 'confirming'
    ELSE 'start'
END;

ALTER TABLE cases ADD COLUMN leader TEXT; -- the id of the first case of its group; NULL when it stands alone
CREATE INDEX cases_by_leader ON cases (source, leader, origin, verdict) WHERE leader IS NOT NULL;

ALTER TABLE modes ADD COLUMN withdrawn TEXT NOT NULL DEFAULT ''; -- why no trial can confirm it
ALTER TABLE modes ADD COLUMN retest_due INTEGER NOT NULL DEFAULT 0; -- its trial was fixed before its groups were known
UPDATE modes SET retest_due = 1 WHERE family IS NULL AND status = 'confirmed';

ALTER TABLE modes ADD COLUMN is_topic INTEGER NOT NULL DEFAULT 0; -- its members are its boundary, even if it has a rule
UPDATE modes SET is_topic = 1 WHERE rule IS NULL;
ALTER TABLE modes ADD COLUMN error TEXT NOT NULL DEFAULT 'null'; -- JSON
ALTER TABLE modes ADD COLUMN confusions TEXT NOT NULL DEFAULT '[]'; -- JSON
ALTER TABLE modes ADD COLUMN excess REAL;

-- Each source's mark gains its number of cases, so that its modes stand until it has more.
UPDATE settings SET value = (
    SELECT json_group_object(
        mark.key, json_insert(mark.value, '$[2]', (SELECT count(*) FROM cases WHERE source = mark.key AND verdict > '')))
    FROM json_each(settings.value) mark
) WHERE name = 'modes';

-- An episode's steps are large and seldom read, so they are kept out of the rows that every count scans.
CREATE TABLE episodes (
    case_seq INTEGER PRIMARY KEY REFERENCES cases,
    steps TEXT NOT NULL -- JSON: `steps`, each [kind, text, tool, arguments, outcome, call id], and the `expected` calls
);

ALTER TABLE replies ADD COLUMN sent TEXT; -- JSON: the request as it went out, without its messages and tools
ALTER TABLE replies ADD COLUMN calls INTEGER NOT NULL DEFAULT 1; -- more for a vote, or with a tool
CREATE INDEX replies_of_several_calls ON replies (run, calls) WHERE calls > 1;
CREATE INDEX helper_calls_by_run ON helper_calls (run, role);

CREATE TABLE remedies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER REFERENCES runs,
    route_of INTEGER REFERENCES remedies, -- set if it applies that remedy only where the mode's rule holds
    modes TEXT NOT NULL, -- JSON: their ids
    words TEXT NOT NULL,
    change TEXT NOT NULL, -- JSON: what it adds to the target's settings
    outcome TEXT NOT NULL,
    summary TEXT NOT NULL,
    figures TEXT NOT NULL -- JSON
);
