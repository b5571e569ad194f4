package cli

import (
	"path/filepath"
	"testing"

	"whowaits/internal/sys/datadir"
)

func TestImportSaysWhatItLacks(t *testing.T) {
	u := newUser(t)
	const command = "import --db postgres://me:secret@localhost:port/whowaits" // it cannot be dialled
	u.run(nil, "import", 1, "set WHOWAITS_DB or --db")
	u.run(nil, command, 1, "there is no history at")
	u.write("data/whowaits.db", "")
	u.run(nil, command, 1, "URL cannot be read")
	if err := datadir.Dir(filepath.Join(u.home, "data")).Announce(datadir.Address{}); err != nil {
		t.Fatal(err)
	}
	u.run(nil, command, 1, "stop it, import, and start it again")
}
