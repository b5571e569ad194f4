package cli

import (
	"strings"
	"testing"
)

func TestDevicesAreListedAndRevoked(t *testing.T) {
	u := newUser(t)
	d := u.startDaemon()
	u.run(nil, "devices", 0, "No device is paired")
	phone := u.typeCode(d, u.run(nil, "pair", 0), "Phone\x1b[2J")
	tablet := u.typeCode(d, u.run(nil, "pair --read-only", 0), "Tablet")

	if listed := u.run(nil, "devices", 0, shortID(phone.ID)+"  operator", shortID(tablet.ID)+"  read-only"); strings.Contains(listed, "\x1b") {
		t.Errorf("a name reached the terminal as it was: %q", listed)
	}
	u.run(nil, "devices --json", 0, `"id": "`+phone.ID, `"role": "read_only"`)
	u.run(nil, "devices revoke", 2, "ID is missing")
	u.run(nil, "devices revoke "+shortID(phone.ID)[1:], 1, "no device has the id")
	u.run(nil, "devices revoke "+shortID(phone.ID), 0, "Revoked Phone")
	u.run(nil, "devices rename "+shortID(tablet.ID), 2, "NAME is missing")
	u.run(nil, "devices rename "+shortID(tablet.ID)+" Kitchen", 0, "Renamed Tablet", "to Kitchen.")
	u.run(nil, "devices rename "+tablet.ID+" Tablet", 0, "Renamed Kitchen")
	u.run(nil, "devices revoke "+tablet.ID, 0, "Revoked Tablet")
	u.run(nil, "devices", 0, "No device is paired")
}
