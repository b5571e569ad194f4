package agenttest

import (
	"maps"
	"os"
	"path/filepath"
)

// OpenCode2Recordings returns the folder of the homes that the real OpenCode 2 has written.
func OpenCode2Recordings() string { return filepath.Join(Captures(), "..", "opencode2") }

// CopyOpenCode2 copies in one of those homes.
func (h Home) CopyOpenCode2(name string) {
	h.T.Helper()
	Must(h.T, os.CopyFS(h.Dir, os.DirFS(filepath.Join(OpenCode2Recordings(), name))))
}

const openCode2Schema = `
	CREATE TABLE session_v2 (
		id TEXT PRIMARY KEY, parent_id TEXT, fork_session_id TEXT, directory TEXT NOT NULL, title TEXT, version TEXT NOT NULL,
		time_created INTEGER NOT NULL, time_updated INTEGER NOT NULL);
	CREATE TABLE session_message (
		id TEXT PRIMARY KEY, session_id TEXT NOT NULL REFERENCES session_v2 ON DELETE CASCADE, type TEXT NOT NULL,
		seq INTEGER NOT NULL, time_created INTEGER NOT NULL, data TEXT NOT NULL, UNIQUE (session_id, seq));
	CREATE TABLE session_part (message_id TEXT NOT NULL, ordinal INTEGER NOT NULL, data TEXT NOT NULL, PRIMARY KEY (message_id, ordinal));`

// OpenCode2 writes the tables of version 2, in a database that version 1 may go on writing.
type OpenCode2 struct{ V1 *OpenCode }

// Upgrade adds version 2's tables, and copies the sessions with the text of their messages.
func (o *OpenCode) Upgrade() OpenCode2 {
	o.Exec(openCode2Schema)
	o.Exec(`INSERT INTO session_v2 SELECT id, parent_id, NULL, directory, title, version, time_created, time_updated FROM session;
		INSERT INTO session_message SELECT id, session_id, data ->> 'role', rowid - 1, time_created, json_patch(data, IIF(data ->> 'role' = 'user',
			(SELECT json_object('text', part.data ->> 'text') FROM part WHERE message_id = message.id),
			(SELECT json_object('content', json_group_array(json(part.data))) FROM part WHERE message_id = message.id AND part.data ->> 'type' = 'text')
		)) FROM message`)
	return OpenCode2{o}
}

// Session adds a session that has no title yet.
func (o OpenCode2) Session(id string) {
	o.V1.Now += 1000
	o.V1.Exec(`INSERT INTO session_v2 VALUES (?, NULL, NULL, '/src/shop', NULL, '2.2.5', ?2, ?2)`, id, o.V1.Now)
}

// Message adds a message of a type, and returns its id.
func (o OpenCode2) Message(sessionID, kind string, data Object) string {
	id := o.V1.next("msg")
	o.V1.Exec(`INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?)`, id, sessionID, kind, o.V1.count, o.V1.Now, Line(data))
	return id
}

// Patch updates a message in place.
func (o OpenCode2) Patch(id string, fields Object) {
	o.V1.Exec(`UPDATE session_message SET data = json_patch(data, ?) WHERE id = ?`, Line(fields), id)
}

// Respond begins a response with this content.
func (o OpenCode2) Respond(sessionID string, content ...Object) string {
	return o.Message(sessionID, "assistant", Object{"model": Object{"id": "big"}, "content": append([]Object{}, content...)})
}

// Complete ends a response, with 10 input and 5 output tokens and these fields.
func (o OpenCode2) Complete(id string, fields Object) {
	o.V1.Now += 1000
	all := Object{"time": Object{"streamed": o.V1.Now, "completed": o.V1.Now}, "tokens": Object{"input": 10, "output": 5}}
	maps.Copy(all, fields)
	o.Patch(id, all)
}

// Turn adds a prompt, its reply and the turn's end.
func (o OpenCode2) Turn(sessionID, prompt string) {
	o.Message(sessionID, "user", Object{"text": prompt})
	o.Complete(o.Respond(sessionID, Object{"type": "text", "text": "Done: " + prompt}), Object{"finish": "stop"})
	o.Message(sessionID, "idle", Object{"outcome": "succeeded"})
}

// Fork adds a session with a copy of another's rows.
func (o OpenCode2) Fork(from, id string) {
	o.Session(id)
	o.V1.Exec(`UPDATE session_v2 SET fork_session_id = ?2 WHERE id = ?1`, id, from)
	o.V1.Exec(`INSERT INTO session_message SELECT id || ?1, ?1, type, seq, time_created, data FROM session_message WHERE session_id = ?2`, id, from)
}
