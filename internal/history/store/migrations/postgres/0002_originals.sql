-- The change of ../sqlite, which explains it.

-- +goose Up

-- A daemon of format 1 looks at the format only as it connects. It is known by taking the turn to write without
-- naming a format. Told that the database is read-only, it keeps its writes in its spool until it is upgraded.
-- +goose StatementBegin
CREATE FUNCTION refuse_format_1() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
        AND (classid::bigint << 32) + objid::bigint = 8604249646617425011) THEN
        RAISE read_only_sql_transaction USING MESSAGE = 'a newer whowaits has written it; upgrade whowaits on this machine';
    END IF;
    RETURN NULL;
END
$$;
-- +goose StatementEnd
-- +goose StatementBegin
DO $$
DECLARE name TEXT;
BEGIN
    FOREACH name IN ARRAY ARRAY['machines', 'sessions', 'tombstones', 'session_groups', 'client_totals', 'filing_totals',
        'session_stats', 'day_stats', 'chunks', 'texts', 'postings', 'dropped_texts', 'calls', 'anchors', 'files', 'cursors', 'imported',
        'timeline', 'devices', 'acts', 'notify_marks', 'notify_log', 'notify_mutes', 'push_subscriptions', 'push_key', 'tickets']
    LOOP
        EXECUTE format('CREATE TRIGGER refuse_format_1 BEFORE INSERT OR UPDATE OR DELETE ON %I FOR EACH STATEMENT
            WHEN (COALESCE(current_setting(''whowaits.format'', true), '''') = '''') EXECUTE FUNCTION refuse_format_1()', name);
    END LOOP;
END
$$;
-- +goose StatementEnd

-- The latest need of each session that a machine has notified of: fleet.Claims.
CREATE UNLOGGED TABLE notify_claims (
    key      TEXT COLLATE "C" NOT NULL, -- a hash of the session's id
    need     TEXT COLLATE "C" NOT NULL,
    wording  TEXT COLLATE "C" NOT NULL,
    ts       BIGINT NOT NULL,
    machines TEXT[] NOT NULL, -- the one that sent it, and then those that left it to that one
    PRIMARY KEY (key, need)
);

ALTER TABLE sessions ADD COLUMN numbering TEXT COLLATE "C" NOT NULL DEFAULT '';

DROP INDEX sessions_by_time;
DROP INDEX sessions_by_client;
DROP INDEX sessions_by_pin;
DROP INDEX sessions_in_group;
DROP INDEX sessions_by_folder;
DROP INDEX sessions_by_source;
DROP INDEX sessions_by_source_id;
DROP INDEX sessions_by_group;

ALTER TABLE sessions ADD COLUMN helper BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN nested BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN orphan BIGINT NOT NULL DEFAULT 0;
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

UPDATE sessions SET haystack = '';
CREATE INDEX sessions_without_haystack ON sessions (id) WHERE haystack = '';

CREATE INDEX sessions_by_time ON sessions (nested, archived, last_seen, id) WHERE listed = 1;
CREATE INDEX sessions_by_client ON sessions (nested, archived, client, last_seen, id) WHERE listed = 1;
CREATE INDEX sessions_by_pin ON sessions (nested, archived, last_seen, id) WHERE pinned = 1;
CREATE INDEX sessions_in_group ON sessions (group_id, nested, archived, last_seen, id) WHERE group_id <> '';
CREATE INDEX sessions_by_folder ON sessions (directory, archived, pinned, last_seen DESC, id)
    WHERE listed = 1 AND nested = 0;
CREATE INDEX sessions_by_source ON sessions (directory, archived, (COALESCE(NULLIF(source_type, ''), 'default')), pinned, last_seen DESC, id)
    WHERE listed = 1 AND nested = 0;
CREATE INDEX sessions_by_source_id ON sessions (directory, archived, source_type, source_id, pinned, last_seen DESC, id)
    WHERE listed = 1 AND nested = 0 AND source_id <> '';
CREATE INDEX sessions_by_group ON sessions (directory, archived, (COALESCE(NULLIF(group_id, ''), color)), pinned, last_seen DESC, id)
    WHERE listed = 1 AND nested = 0;
CREATE INDEX subagents_by_time ON sessions (parent_id, archived, last_seen, id) WHERE listed = 1 AND parent_id <> '';

-- session.Place. The project is '' until the session's machine has looked at its folder.
ALTER TABLE sessions ADD COLUMN project TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN worktree TEXT COLLATE "C" NOT NULL DEFAULT '';

ALTER TABLE cursors DROP COLUMN edges;
ALTER TABLE cursors ADD COLUMN failed BIGINT NOT NULL DEFAULT 0;
ALTER TABLE cursors ADD COLUMN version BIGINT NOT NULL DEFAULT 0;
ALTER TABLE cursors ADD COLUMN messages BIGINT NOT NULL DEFAULT 0;
ALTER TABLE cursors ADD COLUMN originals BYTEA;

-- session.Spending: the tokens among its session_stats. It is NULL until they have been copied.
ALTER TABLE sessions ADD COLUMN spending BYTEA;
CREATE INDEX sessions_without_spending ON sessions (id) WHERE spending IS NULL;
ALTER TABLE session_stats ADD COLUMN project TEXT COLLATE "C" NOT NULL DEFAULT ''; -- '' if it is the directory

CREATE TABLE originals (
    machine    TEXT COLLATE "C" NOT NULL,
    session_id TEXT COLLATE "C" NOT NULL,
    agent      TEXT COLLATE "C" NOT NULL,
    version    BIGINT NOT NULL,
    stamp      BIGINT NOT NULL,
    messages   BIGINT NOT NULL,
    PRIMARY KEY (machine, session_id)
);

CREATE TABLE hidden (
    id           TEXT COLLATE "C" NOT NULL,
    machine      TEXT COLLATE "C" NOT NULL,
    destroy_at   BIGINT NOT NULL,
    listed       BIGINT NOT NULL,
    client       TEXT COLLATE "C" NOT NULL,
    title        TEXT COLLATE "C" NOT NULL,
    directory    TEXT COLLATE "C" NOT NULL,
    last_seen    BIGINT NOT NULL,
    only_copy    BIGINT NOT NULL,
    facts        BYTEA,
    conversation BYTEA,
    PRIMARY KEY (id, machine)
);

CREATE TABLE retention (
    machine TEXT COLLATE "C" PRIMARY KEY,
    period  BIGINT NOT NULL,
    since   BIGINT NOT NULL
);

CREATE TABLE unscrubbed (
    machine    TEXT COLLATE "C" NOT NULL,
    session_id TEXT COLLATE "C" NOT NULL,
    noted_at   BIGINT NOT NULL,
    PRIMARY KEY (machine, session_id)
);
INSERT INTO unscrubbed SELECT machine, id, 0 FROM tombstones WHERE machine <> '';
CREATE INDEX tombstones_of_deleted ON tombstones (id) WHERE cause = 'deleted';

CREATE TABLE revocations (
    device_id TEXT COLLATE "C" PRIMARY KEY
);

CREATE TABLE census (
    taken_at   BIGINT NOT NULL,
    device_ids TEXT COLLATE "C" NOT NULL
);
INSERT INTO census
SELECT CAST(EXTRACT(EPOCH FROM now()) * 1000 AS BIGINT), (SELECT COALESCE(string_agg(id, ' '), '') FROM devices)
WHERE EXISTS (SELECT 1 FROM machines);

CREATE TABLE gaps (
    machine TEXT COLLATE "C" NOT NULL,
    began   BIGINT NOT NULL,
    ended   BIGINT NOT NULL,
    cause   TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (machine, began)
);

CREATE TABLE partial_spans (
    machine    TEXT COLLATE "C" NOT NULL,
    session_id TEXT COLLATE "C" NOT NULL,
    status     TEXT COLLATE "C" NOT NULL,
    reason     TEXT COLLATE "C" NOT NULL,
    began      BIGINT NOT NULL,
    ended      BIGINT NOT NULL,
    cut        BIGINT NOT NULL,
    outcome    TEXT COLLATE "C" NOT NULL,
    result_at  BIGINT NOT NULL,
    PRIMARY KEY (session_id, machine, began, ended)
);

-- What is queued or held for a session: session.QueuedPrompt.
CREATE TABLE prompts (
    session_id  TEXT COLLATE "C" NOT NULL,
    id          TEXT COLLATE "C" NOT NULL UNIQUE,
    queued_at   BIGINT NOT NULL,
    device_id   TEXT COLLATE "C" NOT NULL,
    device_name TEXT COLLATE "C" NOT NULL,
    problem     TEXT COLLATE "C" NOT NULL,
    resume_by   BIGINT NOT NULL DEFAULT 0,
    not_before  BIGINT NOT NULL DEFAULT 0,
    machine     TEXT COLLATE "C" NOT NULL DEFAULT '', -- the one that is to send it
    text        TEXT COLLATE "C" NOT NULL,
    blocks      TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (session_id, id)
);

-- The newest reading of each allowance of a plan: session.Limit.
CREATE TABLE limits (
    machine TEXT COLLATE "C" NOT NULL,
    client  TEXT COLLATE "C" NOT NULL,
    folder  TEXT COLLATE "C" NOT NULL,
    pool    TEXT COLLATE "C" NOT NULL,
    read_at BIGINT NOT NULL,
    windows TEXT COLLATE "C" NOT NULL, -- as JSON
    PRIMARY KEY (machine, client, folder, pool)
);

-- The usage windows and the days that have been notified of.
CREATE TABLE alerts (
    subject TEXT COLLATE "C" NOT NULL,
    ends_at BIGINT NOT NULL,
    PRIMARY KEY (subject, ends_at)
);

-- What became of the replies that had a request id: session.Receipt.
CREATE TABLE receipts (
    key    TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    ts     BIGINT NOT NULL,
    state  TEXT COLLATE "C" NOT NULL,
    queued TEXT COLLATE "C" NOT NULL
);
CREATE INDEX receipts_by_time ON receipts (ts);

CREATE TABLE edits (
    session BIGINT NOT NULL,
    seq     BIGINT NOT NULL,
    path    TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (session, seq, path)
);
CREATE INDEX edits_by_path ON edits (path, session, seq);
CREATE INDEX sessions_in_worktrees ON sessions (project, worktree) WHERE worktree <> '' AND worktree <> project;

DROP TRIGGER announce ON devices;
CREATE TRIGGER announce AFTER INSERT OR DELETE OR UPDATE OF role, name ON devices
    FOR EACH ROW EXECUTE FUNCTION announce_topic('devices');

CREATE TABLE session_writes (
    id       BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    token    BIGINT NOT NULL,
    sessions BYTEA
);
INSERT INTO session_writes (token) VALUES (CAST(random() * 1e15 AS BIGINT));
