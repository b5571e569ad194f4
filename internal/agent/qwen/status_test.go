package qwen

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

func TestPIDFiles(t *testing.T) {
	const token = "19543c61096eb21b"
	self, _ := proc.Identify(os.Getpid())
	now, ours := session.Now(), proc.BootID()+":"+self.Start
	folder := newPIDFolder(filepath.Join(t.TempDir(), "sessions"))
	write := func(name, text string) {
		t.Helper()
		if err := os.WriteFile(filepath.Join(folder.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	record := func(id string, pid int, procStart string, started session.Time) string {
		return fmt.Sprintf(`{"schemaVersion":1,"pid":%d,"procStart":%q,"sessionId":%q,"cwd":"/shop","name":"shop-ea","startedAt":%d,"ipcToken":%q}`,
			pid, procStart, id, started, token)
	}
	expect := func(ids ...string) []session.Observation {
		t.Helper()
		all, err := folder.Read()
		var got []string
		for _, o := range all {
			got = append(got, o.SessionID)
		}
		if diff := cmp.Diff(ids, got); diff != "" || err != nil {
			t.Fatalf("error %v, sessions (-want +got):\n%s", err, diff)
		}
		return all
	}

	expect()
	if err := os.Mkdir(folder.Dir, 0o700); err != nil {
		t.Fatal(err)
	}
	write("1.json", record("terminal", self.PID, ours, now))
	write("2-87bfe3ee.json", record("acp", self.PID, "", now))
	write("3.json", record("killed", 1<<30, ours, now))
	write("4.json", record("pid reused, by the clock", self.PID, "", now.Add(-24*time.Hour)))
	write("5.json", `[]`)
	write("6.json.tmp", record("draft", self.PID, ours, now))
	if proc.BootID() != "" {
		write("7.json", record("pid reused", self.PID, ours+"0", now))
		write("8.json", record("before a reboot", self.PID, "other"+ours, now))
	}
	first := expect("terminal", "acp")[0]
	want := session.Observation{
		SessionID: "terminal", Source: session.SourceProcess, Holder: first.Holder, HeldSince: now,
		Status: session.Unknown, Client: Name, Directory: "/shop", PID: self.PID,
	}
	if diff := cmp.Diff(want, first); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if strings.Contains(fmt.Sprintf("%+v", folder), token) {
		t.Error("the token was kept")
	}

	write("1.json", `{"pid":`)
	expect("terminal", "acp")
	write("1.json", record("cleared", self.PID, ours, now))
	if got := expect("cleared", "acp")[0]; got.Holder != first.Holder {
		t.Errorf("/clear changed the holder from %q to %q", first.Holder, got.Holder)
	}
	if err := os.Remove(filepath.Join(folder.Dir, "1.json")); err != nil {
		t.Fatal(err)
	}
	expect("acp")
}
