-- +goose Up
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
