-- Times are Unix milliseconds, and 0 or '' means unknown.

-- +goose Up
CREATE TABLE machines (
    id   TEXT PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE sessions (
    key            INTEGER PRIMARY KEY,
    id             TEXT    NOT NULL UNIQUE,
    machine        TEXT    NOT NULL,
    listed         INTEGER NOT NULL,
    haystack       TEXT    NOT NULL, -- what q searches, in lower case
    client         TEXT    NOT NULL,
    client_version TEXT    NOT NULL,
    directory      TEXT    NOT NULL,
    branch         TEXT    NOT NULL,
    model          TEXT    NOT NULL,
    title          TEXT    NOT NULL,
    name           TEXT    NOT NULL,
    first_prompt   TEXT    NOT NULL,
    parent_id      TEXT    NOT NULL,
    declared_fork  TEXT    NOT NULL,
    forked_from    TEXT    NOT NULL,
    joined_to      TEXT    NOT NULL,
    absorbed       INTEGER NOT NULL,
    workspace      TEXT    NOT NULL,
    messages       INTEGER NOT NULL,
    inherited      INTEGER NOT NULL,
    prompts        INTEGER NOT NULL,
    calls          INTEGER NOT NULL,
    errors         INTEGER NOT NULL,
    last_tool      TEXT    NOT NULL,
    input          INTEGER NOT NULL,
    output         INTEGER NOT NULL,
    cache_read     INTEGER NOT NULL,
    cache_write    INTEGER NOT NULL,
    first_seen     INTEGER NOT NULL,
    started_at     INTEGER NOT NULL,
    last_seen      INTEGER NOT NULL,
    ended_at       INTEGER NOT NULL,
    pid            INTEGER NOT NULL,
    source_missing INTEGER NOT NULL,
    clock_skew     INTEGER NOT NULL,
    unsettled      INTEGER NOT NULL, -- its next message may be a relative's
    turn           TEXT    NOT NULL, -- session.Turn, as JSON
    watermark      INTEGER NOT NULL,
    in_turn        INTEGER NOT NULL,
    turn_floor     INTEGER NOT NULL,
    turn_began     INTEGER NOT NULL,
    turn_closed    INTEGER NOT NULL,
    result_at      INTEGER NOT NULL,
    outcome        TEXT    NOT NULL,
    seen_at        INTEGER NOT NULL,
    hosted_by      TEXT    NOT NULL,
    source_type    TEXT    NOT NULL,
    source_id      TEXT    NOT NULL,
    provisional    INTEGER NOT NULL,
    user_name      TEXT    NOT NULL,
    pinned         INTEGER NOT NULL, -- whether pinned_at is set
    pinned_at      INTEGER NOT NULL,
    group_id       TEXT    NOT NULL,
    color          TEXT    NOT NULL,
    filed_at       INTEGER NOT NULL,
    archived       INTEGER NOT NULL
);
-- Each carries the haystack, so that a filter never reads a row that it rejects.
CREATE INDEX sessions_by_time ON sessions (parent_id, archived, last_seen, id, haystack, listed) WHERE listed = 1;
CREATE INDEX sessions_by_client ON sessions (parent_id, archived, client, last_seen, id, haystack, listed) WHERE listed = 1;
CREATE INDEX sessions_by_pin ON sessions (pinned, parent_id, archived, listed, last_seen, id, haystack, client) WHERE pinned = 1;
CREATE INDEX sessions_in_group ON sessions (group_id, parent_id, archived, listed, last_seen, id, haystack, client) WHERE group_id <> '';
-- The order of a search, with all that it filters by.
CREATE INDEX sessions_for_search ON sessions (last_seen, id, client, directory, branch, started_at, listed) WHERE listed = 1;
CREATE INDEX sessions_by_join ON sessions (joined_to) WHERE joined_to <> '';
CREATE INDEX sessions_by_origin ON sessions (forked_from) WHERE forked_from <> '';
CREATE INDEX sessions_by_result ON sessions (result_at) WHERE result_at > seen_at;
-- The lists of one folder. Each is a range of pinned sessions and a range of the
-- rest, which a query reads in turn or merges.
CREATE INDEX sessions_by_folder ON sessions (directory, archived, pinned, last_seen DESC, id)
    WHERE listed = 1 AND parent_id = '';
CREATE INDEX sessions_by_source ON sessions (directory, archived, COALESCE(NULLIF(source_type, ''), 'default'), pinned, last_seen DESC, id)
    WHERE listed = 1 AND parent_id = '';
CREATE INDEX sessions_by_source_id ON sessions (directory, archived, source_type, source_id, pinned, last_seen DESC, id)
    WHERE listed = 1 AND parent_id = '' AND source_id <> '';
CREATE INDEX sessions_by_group ON sessions (directory, archived, COALESCE(NULLIF(group_id, ''), color), pinned, last_seen DESC, id)
    WHERE listed = 1 AND parent_id = '';
CREATE INDEX sessions_by_parent ON sessions (parent_id, directory, archived, pinned, last_seen DESC, id)
    WHERE listed = 1 AND parent_id <> '';

-- The sessions that are kept out of the store, and why.
CREATE TABLE tombstones (
    id        TEXT    NOT NULL,
    machine   TEXT    NOT NULL, -- whose settings keep it out; '' if deleted, which holds for all
    cause     TEXT    NOT NULL, -- deleted, expired or excluded
    owner     TEXT    NOT NULL, -- the session that it was part of
    folder    TEXT    NOT NULL, -- if excluded: the folder, as the settings name it
    sighted   INTEGER NOT NULL, -- if excluded: only a live witness said where it ran
    last_seen INTEGER NOT NULL, -- if expired
    filing    TEXT    NOT NULL, -- if expired and filed: session.Filing, as JSON
    PRIMARY KEY (id, machine)
) WITHOUT ROWID;
CREATE INDEX tombstones_by_owner ON tombstones (owner) WHERE owner <> '';

CREATE TABLE session_groups (
    id         TEXT PRIMARY KEY,
    directory  TEXT    NOT NULL,
    name       TEXT    NOT NULL,
    color      TEXT    NOT NULL,
    position   INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
);
CREATE INDEX session_groups_by_folder ON session_groups (directory);

CREATE TABLE client_totals (
    machine     TEXT    NOT NULL,
    client      TEXT    NOT NULL,
    sessions    INTEGER NOT NULL,
    prompts     INTEGER NOT NULL,
    calls       INTEGER NOT NULL,
    errors      INTEGER NOT NULL,
    input       INTEGER NOT NULL,
    output      INTEGER NOT NULL,
    cache_read  INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    last_seen   INTEGER NOT NULL,
    PRIMARY KEY (machine, client)
) WITHOUT ROWID;

-- How many listed top-level sessions are filed in each way, other than in none.
CREATE TABLE filing_totals (
    archived INTEGER NOT NULL,
    pinned   INTEGER NOT NULL,
    group_id TEXT    NOT NULL,
    client   TEXT    NOT NULL,
    machine  TEXT    NOT NULL,
    sessions INTEGER NOT NULL,
    PRIMARY KEY (archived, pinned, group_id, client, machine)
) WITHOUT ROWID;

-- What one session did on one UTC day, and under what day_stats has it.
CREATE TABLE session_stats (
    session_id TEXT    NOT NULL,
    day        INTEGER NOT NULL, -- since 1970
    machine    TEXT    NOT NULL,
    client     TEXT    NOT NULL,
    directory  TEXT    NOT NULL,
    listed     INTEGER NOT NULL,
    sheet      BLOB    NOT NULL,
    PRIMARY KEY (session_id, day)
) WITHOUT ROWID;

-- The sum of session_stats, as one sheet for each client and directory.
CREATE TABLE day_stats (
    day     INTEGER NOT NULL,
    machine TEXT    NOT NULL,
    sheets  BLOB    NOT NULL,
    PRIMARY KEY (day, machine)
);

-- Our copy of a conversation: runs of session.Message, as CBOR under zstd.
CREATE TABLE chunks (
    session   INTEGER NOT NULL,
    first_seq INTEGER NOT NULL,
    last_seq  INTEGER NOT NULL,
    size      INTEGER NOT NULL, -- before compression
    data      BLOB    NOT NULL
);
CREATE UNIQUE INDEX chunks_by_seq ON chunks (session, last_seq);

-- What can be searched: each chunk, and each title.
CREATE TABLE texts (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    session  INTEGER NOT NULL,
    last_seq INTEGER NOT NULL, -- 0 for the title
    backlog  INTEGER NOT NULL  -- its size, until it is in the postings
);
CREATE UNIQUE INDEX texts_by_session ON texts (session, last_seq);
CREATE INDEX texts_unindexed ON texts (id, backlog) WHERE backlog > 0;

CREATE TABLE postings (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    bucket INTEGER NOT NULL,
    data   BLOB    NOT NULL -- search.Postings
);
CREATE INDEX postings_by_bucket ON postings (bucket);

-- Texts that are gone, and that postings up to last_posting may still name.
CREATE TABLE dropped_texts (
    id           INTEGER PRIMARY KEY,
    last_posting INTEGER NOT NULL
);

-- Where each tool call and its result lie among the messages.
CREATE TABLE calls (
    session    INTEGER NOT NULL,
    seq        INTEGER NOT NULL,
    call_key   INTEGER NOT NULL,
    result_seq INTEGER NOT NULL,
    PRIMARY KEY (session, seq)
) WITHOUT ROWID;

CREATE TABLE anchors (
    anchor  INTEGER NOT NULL,
    session INTEGER NOT NULL,
    PRIMARY KEY (anchor, session)
) WITHOUT ROWID;
CREATE INDEX anchors_by_session ON anchors (session);

CREATE TABLE files (
    machine TEXT    NOT NULL,
    path    BLOB    NOT NULL,
    stream  TEXT    NOT NULL,
    size    INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    problem TEXT    NOT NULL,
    PRIMARY KEY (machine, path)
) WITHOUT ROWID;
CREATE INDEX files_by_stream ON files (stream);

-- A session has one cursor, from which any machine with a copy of its transcript goes on.
CREATE TABLE cursors (
    machine   TEXT    NOT NULL, -- that moved it last
    stream    TEXT    NOT NULL,
    revision  INTEGER NOT NULL, -- how often it has moved; 0 unless the stream is a session
    path      BLOB    NOT NULL,
    position  INTEGER NOT NULL,
    checksum  INTEGER NOT NULL,
    edges     INTEGER NOT NULL,
    skipping  INTEGER NOT NULL,
    corrupt   INTEGER NOT NULL,
    oversized INTEGER NOT NULL,
    unknown   INTEGER NOT NULL,
    parser    BLOB,
    PRIMARY KEY (stream, machine)
);

-- What an import has brought, so that the next does not bring it again.
CREATE TABLE imported (
    key        INTEGER PRIMARY KEY, -- a digest of the machine, the kind of thing and its id
    last_entry INTEGER NOT NULL     -- of a session: the time of its latest timeline entry
);

CREATE TABLE timeline (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    ts          INTEGER NOT NULL,
    session_id  TEXT    NOT NULL,
    machine     TEXT    NOT NULL,
    client      TEXT    NOT NULL,
    title       TEXT    NOT NULL,
    directory   TEXT    NOT NULL,
    pane        TEXT    NOT NULL,
    workspace   TEXT    NOT NULL,
    from_status TEXT    NOT NULL,
    to_status   TEXT    NOT NULL,
    prev_ms     INTEGER,
    reason      TEXT    NOT NULL,
    outcome     TEXT    NOT NULL,
    detail      TEXT    NOT NULL,
    -- Of the wait that it ends: its reason, and what would have allowed it in advance.
    prev_reason  TEXT NOT NULL,
    prev_command TEXT NOT NULL
);
CREATE INDEX timeline_by_time ON timeline (ts, id);
CREATE INDEX timeline_by_session ON timeline (session_id, ts, id);

CREATE TABLE devices (
    id         TEXT PRIMARY KEY,
    name       TEXT    NOT NULL,
    role       TEXT    NOT NULL,
    hash       TEXT    NOT NULL UNIQUE, -- SHA-256 of its bearer
    created_at INTEGER NOT NULL,
    used_at    INTEGER NOT NULL
);

-- Who answered or replied what.
CREATE TABLE acts (
    session_id  TEXT    NOT NULL,
    ts          INTEGER NOT NULL,
    device_id   TEXT    NOT NULL,
    device_name TEXT    NOT NULL,
    decision    TEXT    NOT NULL,
    ask_id      TEXT    NOT NULL,
    summary     TEXT    NOT NULL,
    text        TEXT    NOT NULL,
    PRIMARY KEY (session_id, ts)
);

-- What the user was last told of each session, for as long as the session needs them.
CREATE TABLE notify_marks (
    session_id TEXT    NOT NULL,
    machine    TEXT    NOT NULL,
    need       TEXT    NOT NULL,
    ts         INTEGER NOT NULL,
    asks       TEXT    NOT NULL, -- their ids, as JSON
    wording    TEXT    NOT NULL,
    witness    TEXT    NOT NULL,
    tag        TEXT    NOT NULL,
    reminded   INTEGER NOT NULL,
    PRIMARY KEY (session_id, machine)
);

CREATE TABLE notify_log (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    ts         INTEGER NOT NULL,
    session_id TEXT    NOT NULL,
    kind       TEXT    NOT NULL,
    title      TEXT    NOT NULL,
    body       TEXT    NOT NULL,
    result     TEXT    NOT NULL,
    reason     TEXT    NOT NULL,
    channel    TEXT    NOT NULL,
    target     TEXT    NOT NULL
);

CREATE TABLE notify_mutes (
    directory TEXT PRIMARY KEY
);

CREATE TABLE push_subscriptions (
    device_id   TEXT PRIMARY KEY,
    device_name TEXT NOT NULL,
    endpoint    TEXT NOT NULL UNIQUE,
    p256dh      TEXT NOT NULL,
    auth        TEXT NOT NULL
);

-- The one VAPID key pair, to which every subscription is bound.
CREATE TABLE push_key (
    id          INTEGER PRIMARY KEY,
    private_key TEXT NOT NULL,
    public_key  TEXT NOT NULL
);
