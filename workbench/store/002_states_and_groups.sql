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
