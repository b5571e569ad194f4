package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/install/doctor"
)

func TestDoctorWithNoDaemon(t *testing.T) {
	u := newUser(t, "claude")
	u.write(".claude/projects/-src-shop/a.jsonl", "{}\n")
	u.run(nil, "doctor", 0, "No daemon", "Transcripts: 1 file at", `Fix: run "whowaits setup claude"`, "Codex: not found")
	if _, err := os.Stat(filepath.Join(u.home, "data")); !os.IsNotExist(err) {
		t.Errorf("doctor made the data folder: %v", err)
	}

	u.run(nil, "setup codex --yes", 0)
	u.run(nil, "doctor", 0, "records no trust", "Hooks need review")
	var report doctor.Report
	if err := json.Unmarshal([]byte(u.run(nil, "doctor --json", 0)), &report); err != nil || report.Watching || !report.Sources[0].Found {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestDoctorPrintsTextFromFilesAsText(t *testing.T) {
	const name = "a\x1b[2J\nb"
	var out strings.Builder
	(&app{World: World{Stdout: &out}}).printReport(doctor.Report{Watching: true, Now: 100, Sources: []doctor.Source{{
		Label: "Acme", Found: true, Home: name, MoreSkipped: 2,
		Checks:  []doctor.Check{{Name: "Socket", State: doctor.Broken, Detail: name, Fix: name, SpokeAt: 35}},
		Skipped: []doctor.Skip{{Path: name, Reason: name}},
	}}})
	want := `The daemon is running.

Acme: a b
  BROKEN   Socket: a b (last spoke 1m 5s ago)
           Fix: a b
  skipped  a b: a b
  skipped  and 2 more
`
	if out.String() != want {
		t.Errorf("got:\n%s", &out)
	}
}
