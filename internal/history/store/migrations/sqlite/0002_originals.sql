-- +goose Up
ALTER TABLE sessions ADD COLUMN numbering TEXT NOT NULL DEFAULT ''; -- session.Numbering

DROP INDEX sessions_by_time;
DROP INDEX sessions_by_client;
DROP INDEX sessions_by_pin;
DROP INDEX sessions_in_group;
DROP INDEX sessions_by_folder;
DROP INDEX sessions_by_source;
DROP INDEX sessions_by_source_id;
DROP INDEX sessions_by_group;

-- Format 1 listed no subagent at the top. Now an orphan is, and one that the user has filed: see nestingOf.
ALTER TABLE sessions ADD COLUMN helper INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN nested INTEGER NOT NULL DEFAULT 0; -- it is not listed at the top
ALTER TABLE sessions ADD COLUMN orphan INTEGER NOT NULL DEFAULT 0;
UPDATE sessions SET orphan = 1 WHERE parent_id <> '' AND parent_id <> id
    AND NOT EXISTS (SELECT 1 FROM sessions p WHERE p.id = sessions.parent_id AND p.listed = 1)
    AND NOT EXISTS (SELECT 1 FROM tombstones x WHERE x.id = sessions.parent_id);
UPDATE sessions SET nested = 1 WHERE parent_id <> '' AND parent_id <> id AND orphan = 0 AND (
    pinned = 0 AND archived = 0 AND group_id = ''
    OR NOT EXISTS (SELECT 1 FROM sessions p WHERE p.id = sessions.parent_id AND p.listed = 1));
UPDATE client_totals SET sessions = client_totals.sessions + orphans.n FROM (
    SELECT machine, client, COUNT(*) AS n FROM sessions WHERE listed = 1 AND parent_id <> '' AND nested = 0 GROUP BY machine, client
) AS orphans WHERE orphans.machine = client_totals.machine AND orphans.client = client_totals.client;
INSERT INTO filing_totals AS t (archived, pinned, group_id, client, machine, sessions)
SELECT archived, pinned, group_id, client, machine, COUNT(*) FROM sessions
WHERE listed = 1 AND parent_id <> '' AND nested = 0 AND (archived = 1 OR pinned = 1 OR group_id <> '')
GROUP BY archived, pinned, group_id, client, machine
ON CONFLICT (archived, pinned, group_id, client, machine) DO UPDATE SET sessions = t.sessions + excluded.sessions;

-- The store fills these again when it opens, folded as package search folds words.
UPDATE sessions SET haystack = '';
CREATE INDEX sessions_without_haystack ON sessions (id) WHERE haystack = '';

CREATE INDEX sessions_by_time ON sessions (nested, archived, last_seen, id, haystack, listed) WHERE listed = 1;
CREATE INDEX sessions_by_client ON sessions (nested, archived, client, last_seen, id, haystack, listed) WHERE listed = 1;
CREATE INDEX sessions_by_pin ON sessions (pinned, nested, archived, listed, last_seen, id, haystack, client) WHERE pinned = 1;
CREATE INDEX sessions_in_group ON sessions (group_id, nested, archived, listed, last_seen, id, haystack, client) WHERE group_id <> '';
CREATE INDEX sessions_by_folder ON sessions (directory, archived, pinned, last_seen DESC, id)
    WHERE listed = 1 AND nested = 0;
CREATE INDEX sessions_by_source ON sessions (directory, archived, COALESCE(NULLIF(source_type, ''), 'default'), pinned, last_seen DESC, id)
    WHERE listed = 1 AND nested = 0;
CREATE INDEX sessions_by_source_id ON sessions (directory, archived, source_type, source_id, pinned, last_seen DESC, id)
    WHERE listed = 1 AND nested = 0 AND source_id <> '';
CREATE INDEX sessions_by_group ON sessions (directory, archived, COALESCE(NULLIF(group_id, ''), color), pinned, last_seen DESC, id)
    WHERE listed = 1 AND nested = 0;
CREATE INDEX subagents_by_time ON sessions (parent_id, archived, last_seen, id) WHERE listed = 1 AND parent_id <> '';

-- session.Place. The project is '' until the session's machine has looked at its folder.
ALTER TABLE sessions ADD COLUMN project TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN worktree TEXT NOT NULL DEFAULT '';
DROP INDEX sessions_for_search;
CREATE INDEX sessions_for_search ON sessions (last_seen, id, client, directory, project, branch, started_at, listed) WHERE listed = 1;

-- A session's cursor is a place in its originals. One of format 1 has none of these: it is a
-- place in the agent's own file, and no original is known to hold its messages.
ALTER TABLE cursors DROP COLUMN edges;
ALTER TABLE cursors ADD COLUMN failed INTEGER NOT NULL DEFAULT 0;   -- records that made the parser panic
ALTER TABLE cursors ADD COLUMN version INTEGER NOT NULL DEFAULT 0;  -- of the parser; -1 asks for a reindex
ALTER TABLE cursors ADD COLUMN messages INTEGER NOT NULL DEFAULT 0; -- the stored ones that the originals hold
ALTER TABLE cursors ADD COLUMN originals BLOB;                      -- which were read, as package ingest has it

-- session.Spending: the tokens among its session_stats. It is NULL until they have been copied.
ALTER TABLE sessions ADD COLUMN spending BLOB;
CREATE INDEX sessions_without_spending ON sessions (id) WHERE spending IS NULL;
ALTER TABLE session_stats ADD COLUMN project TEXT NOT NULL DEFAULT ''; -- '' if it is the directory

-- The sessions that each machine has originals of, as those were when last read to their ends.
CREATE TABLE originals (
    machine    TEXT    NOT NULL,
    session_id TEXT    NOT NULL,
    agent      TEXT    NOT NULL,
    version    INTEGER NOT NULL, -- as in cursors
    stamp      INTEGER NOT NULL, -- originals.Stamp
    messages   INTEGER NOT NULL,
    PRIMARY KEY (machine, session_id)
) WITHOUT ROWID;

-- What a machine's settings have taken out of the history, until it is destroyed or let back in.
CREATE TABLE hidden (
    id           TEXT    NOT NULL,
    machine      TEXT    NOT NULL,
    destroy_at   INTEGER NOT NULL,
    listed       INTEGER NOT NULL, -- it is no part of another session
    client       TEXT    NOT NULL,
    title        TEXT    NOT NULL,
    directory    TEXT    NOT NULL,
    last_seen    INTEGER NOT NULL,
    only_copy    INTEGER NOT NULL,
    facts        BLOB, -- its rows of other tables, as CBOR
    conversation BLOB, -- the same for those that its originals could give again
    PRIMARY KEY (id, machine)
);

-- Since when each machine has had its retention period.
CREATE TABLE retention (
    machine TEXT PRIMARY KEY,
    period  INTEGER NOT NULL,
    since   INTEGER NOT NULL
);

-- The sessions that are gone for good, and of which a machine may still have words somewhere.
CREATE TABLE unscrubbed (
    machine    TEXT    NOT NULL,
    session_id TEXT    NOT NULL,
    noted_at   INTEGER NOT NULL,
    PRIMARY KEY (machine, session_id)
) WITHOUT ROWID;
INSERT INTO unscrubbed SELECT machine, id, 0 FROM tombstones WHERE machine <> '';
CREATE INDEX tombstones_of_deleted ON tombstones (id) WHERE cause = 'deleted';

CREATE TABLE revocations (
    device_id TEXT PRIMARY KEY
);

-- Format 1 kept no revocations. Any device that was paired by then, and is not named here, was revoked.
CREATE TABLE census (
    taken_at   INTEGER NOT NULL,
    device_ids TEXT    NOT NULL -- separated by spaces
);
INSERT INTO census
SELECT CAST(unixepoch('subsec') * 1000 AS INTEGER), (SELECT COALESCE(group_concat(id, ' '), '') FROM devices)
WHERE EXISTS (SELECT 1 FROM machines);

-- The stretches in which a machine's daemon was not watching.
CREATE TABLE gaps (
    machine TEXT    NOT NULL,
    began   INTEGER NOT NULL,
    ended   INTEGER NOT NULL,
    cause   TEXT    NOT NULL,
    PRIMARY KEY (machine, began)
) WITHOUT ROWID;

-- The watched parts of spans that reach into a gap: session.PartialSpan.
CREATE TABLE partial_spans (
    machine    TEXT    NOT NULL,
    session_id TEXT    NOT NULL,
    status     TEXT    NOT NULL,
    reason     TEXT    NOT NULL,
    began      INTEGER NOT NULL,
    ended      INTEGER NOT NULL,
    cut        INTEGER NOT NULL,
    outcome    TEXT    NOT NULL,
    result_at  INTEGER NOT NULL,
    PRIMARY KEY (session_id, machine, began, ended)
) WITHOUT ROWID;

-- What is queued or held for a session: session.QueuedPrompt.
CREATE TABLE prompts (
    session_id  TEXT    NOT NULL,
    id          TEXT    NOT NULL UNIQUE,
    queued_at   INTEGER NOT NULL,
    device_id   TEXT    NOT NULL,
    device_name TEXT    NOT NULL,
    problem     TEXT    NOT NULL,
    resume_by   INTEGER NOT NULL DEFAULT 0,
    not_before  INTEGER NOT NULL DEFAULT 0,
    machine     TEXT    NOT NULL DEFAULT '', -- the one that is to send it
    text        TEXT    NOT NULL,
    blocks      TEXT    NOT NULL,
    PRIMARY KEY (session_id, id)
);

-- The newest reading of each allowance of a plan: session.Limit.
CREATE TABLE limits (
    machine TEXT    NOT NULL,
    client  TEXT    NOT NULL,
    folder  TEXT    NOT NULL,
    pool    TEXT    NOT NULL,
    read_at INTEGER NOT NULL,
    windows TEXT    NOT NULL, -- as JSON
    PRIMARY KEY (machine, client, folder, pool)
);

-- The usage windows and the days that have been notified of.
CREATE TABLE alerts (
    subject TEXT    NOT NULL,
    ends_at INTEGER NOT NULL,
    PRIMARY KEY (subject, ends_at)
);

-- What became of the replies that had a request id: session.Receipt.
CREATE TABLE receipts (
    key    TEXT    NOT NULL PRIMARY KEY,
    ts     INTEGER NOT NULL,
    state  TEXT    NOT NULL,
    queued TEXT    NOT NULL
) WITHOUT ROWID;
CREATE INDEX receipts_by_time ON receipts (ts);

-- The files that each tool call has changed.
CREATE TABLE edits (
    session INTEGER NOT NULL,
    seq     INTEGER NOT NULL, -- of the call
    path    TEXT    NOT NULL, -- its parts from the last to the first, each followed by a slash
    PRIMARY KEY (session, seq, path)
) WITHOUT ROWID;
CREATE INDEX edits_by_path ON edits (path, session, seq);
CREATE INDEX sessions_in_worktrees ON sessions (project, worktree) WHERE worktree <> '' AND worktree <> project;

-- The latest writes that changed sessions, which filterIndex follows.
CREATE TABLE session_writes (
    id       INTEGER PRIMARY KEY,
    token    INTEGER NOT NULL,
    sessions BLOB -- their ids, each after its length
);
INSERT INTO session_writes (token) VALUES (random());
