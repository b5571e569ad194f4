//go:build e2e && linux

package e2e

import (
	"bytes"
	"database/sql"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/history/store"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
)

const databasePage = 8192

// spoil changes a file's bytes, and returns what it then holds.
func spoil(t *testing.T, path string, change func([]byte) []byte) []byte {
	t.Helper()
	data := change(readFile(t, path))
	check(t, os.WriteFile(path, data, 0o600))
	return data
}

func garbageHeader(data []byte) []byte {
	copy(data, bytes.Repeat([]byte("garbage "), 64))
	return data
}

// ask scans the one row of a query on a database that is not in use.
func ask(t *testing.T, path, query string, into any) {
	t.Helper()
	db, err := sql.Open("sqlite", store.SQLiteDSN(path))
	check(t, err)
	check(t, errors.Join(db.QueryRowContext(t.Context(), query).Scan(into), db.Close()))
}

// wipe zeroes the top page of a table or an index.
func (w *world) wipe(name string) {
	w.t.Helper()
	var root int
	ask(w.t, w.database(), `SELECT rootpage FROM sqlite_schema WHERE name = '`+name+`'`, &root)
	spoil(w.t, w.database(), func(data []byte) []byte {
		clear(data[(root-1)*databasePage:][:databasePage])
		return data
	})
}

// setAside returns the only file of this name that was set aside as damaged.
func (w *world) setAside(name string) []byte {
	w.t.Helper()
	found, err := filepath.Glob(filepath.Join(w.data, "damaged-*", name))
	check(w.t, err)
	if len(found) != 1 {
		w.t.Fatalf("want one %s set aside, got %q", name, found)
	}
	return readFile(w.t, found[0])
}

func TestDamagedDatabase(t *testing.T) {
	t.Parallel()
	sound, d := newPast(t)
	d.stop(syscall.SIGTERM)
	d = sound.serve()
	d.pair("tablet") // so that the log has commits, which no check needs
	d.Stop(syscall.SIGKILL)
	crashed := sound.copy(t)
	sound.serve().stop(syscall.SIGTERM)

	t.Run("a garbage header", func(t *testing.T) {
		p := sound.copy(t)
		damaged := spoil(t, p.database(), garbageHeader)
		p.files().Append(p.kept.File(), p.kept.Turn("more"))
		d := p.serve()
		p.check(d, 2)
		equal(t, "the file is set aside as it was", true, bytes.Equal(damaged, p.setAside("whowaits.db")))
		for _, told := range []string{d.Stderr.String(), p.cli("doctor"), string(p.setAside("report.txt"))} {
			mentions(t, told, "whowaits.db was damaged", "nothing is known to be lost")
		}
	})
	for name, damage := range map[string]func(path string) error{
		"a truncated file": func(path string) error { return os.Truncate(path, 12*databasePage+100) },
		"an empty file":    func(path string) error { return os.Truncate(path, 0) },
		"no file":          os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			p := sound.copy(t)
			check(t, damage(p.database()))
			p.check(p.serve(), 1)
			mentions(t, p.cli("doctor"), "may be lost, if newer than the snapshot", "timeline entries")
		})
	}
	t.Run("a damaged log", func(t *testing.T) {
		p := crashed.copy(t)
		damaged := spoil(t, p.database()+"-wal", func(log []byte) []byte { log[200] ^= 1; return log })
		d := p.serve()
		p.check(d, 1)
		mentions(t, d.Stderr.String(), "write-ahead log", "paired devices")
		equal(t, "the log is set aside as it was", true, bytes.Equal(damaged, p.setAside("whowaits.db-wal")))
	})
	t.Run("a table that the start needs", func(t *testing.T) {
		p := sound.copy(t)
		p.wipe("push_key")
		p.check(p.serve(), 1)
	})
	t.Run("an index, while running", func(t *testing.T) {
		p := sound.copy(t)
		p.wipe("postings_by_bucket")
		d := p.serve()
		_ = d.Get(t.Context(), "/api/search?q=done", nil) // it meets the damage
		d.awaitLog("was damaged")
		p.files().Append(p.kept.File(), p.kept.Turn("more"))
		d.awaitTotals("kept", harness.Counts{Prompts: 2, Tokens: wire.Tokens{Input: 20, Output: 10}})
		p.check(d, 2)
	})
	t.Run("a conversation, while running", func(t *testing.T) {
		p := sound.copy(t)
		var chunk []byte
		ask(t, p.database(), `SELECT data FROM chunks, sessions WHERE session = key AND id = 'kept'`, &chunk)
		spoil(t, p.database(), func(data []byte) []byte { return bytes.ReplaceAll(data, chunk, make([]byte, len(chunk))) })
		p.refuses([]string{"backup", filepath.Join(p.dir, "backup"), "--data", p.data}, "damaged", "whowaits serve")
		check(t, os.Remove(p.database()+"-damaged")) // or the start would know
		d := p.serve()
		_ = d.Get(t.Context(), "/api/agents/kept/messages", nil) // it meets the damage
		d.awaitLog("was damaged")
		eventually(t, func() string { return difference("prompts", []string{"go"}, d.prompts("kept")) })
		p.check(d, 1)
	})
	t.Run("the small files", func(t *testing.T) {
		p := sound.copy(t)
		id := readFile(t, filepath.Join(p.data, "machine-id"))
		for _, name := range []string{"machine-id", "workspaces.json"} {
			check(t, os.WriteFile(filepath.Join(p.data, name), []byte("{\x00\xff"), 0o600))
		}
		p.check(p.serve(), 1)
		equal(t, "the machine's id", id, readFile(t, filepath.Join(p.data, "machine-id")))
		equal(t, "what was set aside", "{\x00\xff{\x00\xff", string(p.setAside("machine-id"))+string(p.setAside("workspaces.json")))
	})
	t.Run("a file that cannot be opened is not damaged", func(t *testing.T) {
		p := sound.copy(t)
		check(t, errors.Join(os.Remove(p.database()), os.Mkdir(p.database(), 0o700)))
		p.refuses([]string{"serve", "--no-open", "--addr", "127.0.0.1:0", "--data", p.data}, "whowaits.db", "--data")
		equal(t, "something was set aside", false, strings.Contains(strings.Join(names(t, p.data), " "), "damaged"))
	})
	t.Run("kill -9 in mid-rebuild", func(t *testing.T) {
		random := rand.New(rand.NewPCG(8, 1))
		for _, stage := range []string{"unfinished", "unfinished/report.txt", "damaged-*"} {
			p := sound.copy(t)
			damaged := spoil(t, p.database(), garbageHeader)
			p.killAfter(stage, time.Duration(random.IntN(2000))*time.Microsecond)
			p.check(p.serve(), 1)
			equal(t, "the file is set aside as it was", true, bytes.Equal(damaged, p.setAside("whowaits.db")))
		}
	})
}

// killAfter starts a daemon, and kills it a while after something in the data folder fits a
// pattern, or else once it runs.
func (w *world) killAfter(pattern string, delay time.Duration) {
	w.t.Helper()
	p, err := harness.Start(w.command(w.t.Context(), binary, "serve", "--no-open", "--addr", "127.0.0.1:0", "--data", w.data))
	check(w.t, err)
	defer p.Stop(syscall.SIGKILL)
	for deadline := time.Now().Add(patience); p.Stdout.String() == ""; time.Sleep(100 * time.Microsecond) {
		if found, _ := filepath.Glob(filepath.Join(w.data, pattern)); len(found) > 0 {
			break
		}
		if time.Now().After(deadline) {
			w.t.Fatalf("the daemon does not start:\n%s", &p.Stderr)
		}
	}
	time.Sleep(delay)
}

func TestKilledAtRandomPointsOfTheFirstStart(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(8, 2))
	// The migration begins as the database's log appears.
	for _, stage := range []string{"lock", "whowaits.db.new", "whowaits.db-wal", "whowaits.db-wal", "whowaits.db-wal"} {
		w := newWorld(t)
		w.transcript("one")
		for range 3 {
			w.killAfter(stage, time.Duration(random.IntN(12_000))*time.Microsecond)
		}
		d := w.serve()
		d.awaitPrompts(map[string]int{"one": 1})
		d.stop(syscall.SIGTERM)
		equal(t, "the log tells of damage", false, strings.Contains(d.Stderr.String(), "damaged"))
		var verdict string
		ask(t, w.database(), `SELECT integrity_check || (SELECT COUNT(*) FROM machines) FROM pragma_integrity_check`, &verdict)
		equal(t, "SQLite's verdict, and the number of machines", "ok1", verdict)
	}
}

// Reading every transcript again must leave forks, subagents, names and figures as they were.
func TestRebuildBesideEveryAgentsTranscripts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.copyCaptures()
	d := w.serve()
	before := d.readAll(d.historyRoutes())
	d.stop(syscall.SIGTERM)
	for _, table := range []string{"session_stats", "anchors", "cursors", "chunks"} {
		w.wipe(table)
	}
	spoil(t, w.database(), garbageHeader)
	w.serve().checkAnswers(before)
}

func randomBytes(data []byte) []byte {
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestRebuildWithNoDatabaseAndNoTranscript(t *testing.T) {
	t.Parallel()
	p, d := newPast(t)
	p.copyCaptures()
	d.stop(syscall.SIGTERM)
	d = p.serve()
	group := d.post("/api/groups", map[string]any{"directory": "/src/shop", "name": "Invoices", "color": "green"}).Get("id").Str
	d.patch("/api/agents/kept", `{"group": "`+group+`"}`)
	d.stop(syscall.SIGTERM)
	check(t, errors.Join(os.RemoveAll(p.home), os.Mkdir(p.home, 0o700)))
	d = p.serve()
	eventually(t, func() string {
		return difference("sessions with a transcript", "[]", get[*document](d, "/api/agents?limit=100").Get("sessions.#(source_missing==false)#.id").Raw)
	})
	before := d.readAll(append(d.historyRoutes(), "/api/timeline?limit=500", "/api/groups", "/api/devices"))
	late := d.pair("revoked later")
	d.stop(syscall.SIGTERM)

	// What is deleted and revoked after the snapshot stays so.
	snapshot := readFile(t, filepath.Join(p.data, "snapshot.db"))
	d = p.serve()
	d.revoke("revoked later")
	d.Stop(syscall.SIGKILL)
	check(t, errors.Join(os.WriteFile(filepath.Join(p.data, "snapshot.db"), snapshot, 0o600), os.Remove(p.database()+"-wal")))
	spoil(t, p.database(), randomBytes)
	d = p.serve()
	d.checkAnswers(before)
	equal(t, "who is let in", [2]bool{true, false}, [2]bool{d.admits(p.bearer), d.admits(late)})
}

func TestASnapshotIsTakenOnceTheLastIsAnHourOld(t *testing.T) {
	t.Parallel()
	p, d := newPast(t)
	d.Stop(syscall.SIGKILL)
	snapshot, then := filepath.Join(p.data, "snapshot.db"), time.Now().Add(-61*time.Minute)
	check(t, os.Chtimes(snapshot, then, then))
	d = p.serve()
	eventually(t, func() string {
		return difference("the snapshot has the name", true, bytes.Contains(readFile(t, snapshot), []byte("Only copy")))
	})
	d.Stop(syscall.SIGKILL)
	check(t, errors.Join(os.Remove(p.database()), os.Remove(p.database()+"-wal")))
	p.check(p.serve(), 1)
}

func TestDamagedFilesBesideASharedDatabase(t *testing.T) {
	t.Parallel()
	_, url := pgtest.ForTest(t)
	w := newWorld(t)
	d := w.join("laptop", url).serve()
	bearer := d.pair("phone")
	w.env = append(w.env, "WHOWAITS_DB=") // as in a shell that lacks what the daemon was given
	w.refuses([]string{"backup", filepath.Join(w.dir, "backup"), "--data", w.data}, "pg_dump")
	d.stop(syscall.SIGTERM)

	damaged := map[string][]byte{}
	for _, name := range []string{"spool.db", "devices.json", "machine-id"} {
		damaged[name] = spoil(t, filepath.Join(w.data, name), garbageHeader)
	}
	d = w.join("laptop", url).serve()
	equal(t, "whether the device is let in", true, d.admits(bearer))
	for name, data := range damaged {
		equal(t, name+" is set aside as it was", true, bytes.Equal(data, w.setAside(name)))
		mentions(t, w.cli("doctor"), name+" was damaged")
	}
}
