-- The change of ../sqlite, which explains it.

-- +goose Up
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
