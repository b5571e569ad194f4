package store

import (
	"errors"
	"testing"
)

func TestAFailedStatementDoomsItsTransactionAndNoOther(t *testing.T) {
	r := newRig(t)
	const mute = `INSERT INTO notify_mutes (directory) VALUES (?)`
	for name, result := range map[string]error{"unnoticed": nil, "followed by a refusal": errDeleted} {
		var failure error
		err := r.write(t.Context(), func(x *tx) error {
			x.exec(mute, "/before")
			x.exec(mute, "/before")
			failure = x.err
			x.exec(mute, "/after")
			if _, err := x.one(`SELECT 1`, nil, new(int)); !errors.Is(err, failure) {
				t.Errorf("%s: a later read gave %v", name, err)
			}
			return result
		})
		if failure == nil || !errors.Is(err, failure) || errors.Is(err, errDeleted) {
			t.Errorf("%s: got %v for %v", name, err, failure)
		}
		equal(t, name, r.count("notify_mutes"), 0)
	}
	must(t, r.SetMute(t.Context(), shop, true))
	equal(t, "mutes of the next write", r.count("notify_mutes"), 1)
}

func TestADeletionThatFailsIsNotWrittenDown(t *testing.T) {
	r := newRig(t)
	forgotten, err := OpenForgotten(t.TempDir() + "/forgotten")
	must(t, err)
	r.WriteDownIn(forgotten)
	r.ingest(Update{SessionID: "s", Batch: turn("tea", 1)})
	must(t, r.exec(t.Context(), "break the database", `DROP TABLE acts`))
	if r.Delete(t.Context(), "s") == nil {
		t.Error("the deletion succeeded")
	}
	equal(t, "written down", r.WasDeleted("s"), false)
	equal(t, "messages", r.session("s").Messages, 3)
}
