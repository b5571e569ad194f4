//go:build unix

package cli

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDoctorTriesTheDatabaseWithNoDaemon(t *testing.T) {
	home := t.TempDir()
	vars := map[string]string{"HOME": home, "WHOWAITS_DB": "postgres://me:hunter2@/history?host=" + filepath.Join(home, "no-server")}
	var out strings.Builder
	code := Run(t.Context(), []string{"doctor"}, World{Getenv: func(name string) string { return vars[name] }, Stdout: &out, Stderr: &out})
	if text := out.String(); code != 0 || !strings.Contains(text, "BROKEN   Connection: the database history") || strings.Contains(text, "hunter2") {
		t.Errorf("exit %d:\n%s", code, text)
	}
}
