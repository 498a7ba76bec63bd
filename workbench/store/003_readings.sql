CREATE TABLE readings ( -- how each data set was read
    source TEXT PRIMARY KEY,
    mapping TEXT NOT NULL, -- JSON
    grading TEXT NOT NULL, -- JSON
    doubts TEXT NOT NULL, -- JSON: a sentence for each sign that it is wrong
    accepted INTEGER NOT NULL -- the user holds that it is right all the same
);

ALTER TABLE replies ADD COLUMN tool_calls TEXT; -- JSON, in OpenAI's shape; NULL unless its API gave calls as such
ALTER TABLE replies ADD COLUMN logged TEXT; -- JSON: the log's own verdict or extracted answer, if its score is not that

ALTER TABLE verdicts ADD COLUMN disputed INTEGER NOT NULL DEFAULT 0; -- code is sure that the log's own verdict is wrong
UPDATE verdicts SET disputed = 1 WHERE checker != 'score' AND verdict != 'unverified' AND verdict != (
    SELECT CASE WHEN score >= coalesce((SELECT json_extract(value, '$.pass_score') FROM settings WHERE name = 'run'), 0.5)
           THEN 'pass' ELSE 'fail' END
    FROM replies WHERE id = reply AND score IS NOT NULL
);
CREATE INDEX verdicts_disputed ON verdicts (reply) WHERE disputed;

-- The columns that the user named for an import become its mapping.
UPDATE runs SET spec = json_set(json_remove(spec, '$.columns', '$.first_option'), '$.mapping', json_object(
    'prompt', json_extract(spec, '$.columns.prompt'), 'context', json_extract(spec, '$.columns.passage'),
    'options', json_extract(spec, '$.columns.options'), 'reference', json_extract(spec, '$.columns.reference'),
    'reply', json_extract(spec, '$.columns.response'), 'score', json_extract(spec, '$.columns.score'),
    'first_option', json_extract(spec, '$.first_option')
)) WHERE kind = 'import';

-- A model with no address of its own used whichever its provider's variable named. Its replies' keys depend on that.
UPDATE settings SET value = json_set(value, '$.follows_environment', json('true'))
WHERE name IN ('target', 'generator', 'judge') AND json_type(value) = 'object';
UPDATE variants SET settings = json_set(settings, '$.follows_environment', json('true'));
