-- The change of ../sqlite, which explains it.

-- +goose Up
ALTER TABLE sessions ADD COLUMN numbering TEXT COLLATE "C" NOT NULL DEFAULT '';

ALTER TABLE cursors DROP COLUMN edges;
ALTER TABLE cursors ADD COLUMN failed BIGINT NOT NULL DEFAULT 0;
ALTER TABLE cursors ADD COLUMN version BIGINT NOT NULL DEFAULT 0;
ALTER TABLE cursors ADD COLUMN messages BIGINT NOT NULL DEFAULT 0;
ALTER TABLE cursors ADD COLUMN originals BYTEA;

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
