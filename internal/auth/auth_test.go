package auth_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/auth"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

var must = agenttest.Must

// withGate runs test in fake time, on a new database.
func withGate(t *testing.T, test func(*testing.T, *auth.Gate, *store.Store)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "odd ?#% name.db"), session.Machine{ID: "m"})
		must(t, err)
		defer func() { _ = db.Close() }()
		gate, err := auth.NewGate(t.Context(), db, "token")
		must(t, err)
		test(t, gate, db)
	})
}

func pair(t *testing.T, gate *auth.Gate, previous auth.Device) (d auth.Device, authorization string) {
	t.Helper()
	code, _ := gate.NewCode(auth.Admin)
	d, bearer, err := gate.Pair(t.Context(), auth.Claim{Code: code, Previous: previous})
	must(t, err)
	return d, "Bearer " + bearer
}

func try(t *testing.T, gate *auth.Gate, what, code string, want error) {
	t.Helper()
	if _, _, err := gate.Pair(t.Context(), auth.Claim{Code: code}); !errors.Is(err, want) {
		t.Errorf("%s (%q): got %v, want %v", what, code, err, want)
	}
}

func TestACodeExpires(t *testing.T) {
	withGate(t, func(t *testing.T, gate *auth.Gate, _ *store.Store) {
		for age, want := range map[time.Duration]error{auth.CodeLifetime - time.Second: nil, auth.CodeLifetime: auth.ErrBadCode} {
			code, _ := gate.NewCode(auth.Admin)
			time.Sleep(age)
			try(t, gate, "after "+age.String(), code, want)
		}
	})
}

func TestACodeAsPeopleTypeIt(t *testing.T) {
	withGate(t, func(t *testing.T, gate *auth.Gate, _ *store.Store) {
		for _, gap := range []string{"", "-", " ", " – ", "\u00a0"} {
			var code string
			for !strings.Contains(code, "0") || !strings.Contains(code, "1") {
				code, _ = gate.NewCode(auth.Operator)
			}
			code = strings.ToUpper(strings.NewReplacer("0", "o", "1", "l").Replace(code))
			try(t, gate, "typed", " "+code[:4]+gap+code[4:]+"\n", nil)
			try(t, gate, "a second time", code, auth.ErrBadCode)
		}
	})
}

func TestGuessingIsSlowedEvenWhenItHits(t *testing.T) {
	withGate(t, func(t *testing.T, gate *auth.Gate, _ *store.Store) {
		code, _ := gate.NewCode(auth.Operator)
		for range 20 {
			try(t, gate, "a guess", "wrong", auth.ErrBadCode)
		}
		try(t, gate, "at once", code, auth.ErrTooOften)
		time.Sleep(4 * time.Second)
		try(t, gate, "after a pause", code, nil)
	})
}

func TestADeviceEndsWithAllThatIsItsOwn(t *testing.T) {
	for how, end := range map[string]func(*testing.T, *auth.Gate, auth.Device){
		"revoked":  func(t *testing.T, gate *auth.Gate, d auth.Device) { must(t, gate.Revoke(t.Context(), d.ID)) },
		"replaced": func(t *testing.T, gate *auth.Gate, d auth.Device) { pair(t, gate, d) },
	} {
		withGate(t, func(t *testing.T, gate *auth.Gate, _ *store.Store) {
			d, authorization := pair(t, gate, auth.Device{})
			bystander, _ := pair(t, gate, auth.Device{})
			code, _, err := gate.NewCodeFrom(t.Context(), d, auth.Admin)
			must(t, err)
			request, release := d.WhileActive(t.Context())
			defer release()

			end(t, gate, d)
			synctest.Wait()
			if _, known := gate.Identify(authorization); known || gate.Active(d.ID) || request.Err() == nil {
				t.Errorf("%s: known %v, active %v, its request %v", how, known, gate.Active(d.ID), request.Err())
			}
			try(t, gate, "the code of a device that was "+how, code, auth.ErrBadCode)
			if !gate.Active(bystander.ID) || !gate.Active("") {
				t.Errorf("%s: another device or the admin token ended too", how)
			}
		})
	}
}

func TestTheLastUseIsStoredAtTheEnd(t *testing.T) {
	withGate(t, func(t *testing.T, gate *auth.Gate, db *store.Store) {
		d, authorization := pair(t, gate, auth.Device{})
		time.Sleep(time.Hour)
		gate.Identify(authorization)
		ended, end := context.WithCancel(t.Context())
		end()
		gate.Run(ended)
		restarted, err := auth.NewGate(t.Context(), db, "token")
		must(t, err)
		if got, want := restarted.Devices()[0].UsedAt, d.CreatedAt.Add(time.Hour); got != want {
			t.Errorf("last used at %v, want %v", got, want)
		}
	})
}

func TestALesserCodeLeavesADeviceItsRoleAndStaysGood(t *testing.T) {
	withGate(t, func(t *testing.T, gate *auth.Gate, _ *store.Store) {
		admin, _ := pair(t, gate, auth.Device{})
		code, _ := gate.NewCode(auth.Operator)
		if _, _, err := gate.Pair(t.Context(), auth.Claim{Code: code, Previous: admin, KeepRole: true}); !errors.Is(err, auth.ErrLesserRole) || !gate.Active(admin.ID) {
			t.Fatalf("got %v, and the admin is active: %v", err, gate.Active(admin.ID))
		}
		phone, _, err := gate.Pair(t.Context(), auth.Claim{Code: code, KeepRole: true})
		must(t, err)
		code, _ = gate.NewCode(auth.Admin)
		raised, _, err := gate.Pair(t.Context(), auth.Claim{Code: code, Previous: phone, KeepRole: true})
		must(t, err)
		agenttest.Equal(t, "roles", []auth.Role{phone.Role, raised.Role}, []auth.Role{auth.Operator, auth.Admin})
	})
}

func TestANameGivenAtAnotherDaemonIsLearnt(t *testing.T) {
	withGate(t, func(t *testing.T, gate *auth.Gate, db *store.Store) {
		d, authorization := pair(t, gate, auth.Device{})
		ctx, release := d.WhileActive(t.Context())
		defer release()
		must(t, db.RenameDevice(t.Context(), d.ID, "Desk"))
		must(t, gate.Reload(t.Context()))
		synctest.Wait()
		must(t, ctx.Err())
		d, _ = gate.Identify(authorization)
		agenttest.Equal(t, "name", d.Name, "Desk")
	})
}

func TestAnotherUserNeitherSpendsNorSpoilsOurUsersCode(t *testing.T) {
	withGate(t, func(t *testing.T, gate *auth.Gate, _ *store.Store) {
		code, _ := gate.NewOwnUserCode(auth.Device{}, auth.Admin)
		for _, c := range []struct {
			own  bool
			want error
		}{{false, auth.ErrOtherUser}, {true, nil}, {true, auth.ErrBadCode}} {
			if _, _, err := gate.Pair(t.Context(), auth.Claim{Code: code, FromOwnUser: func() bool { return c.own }}); !errors.Is(err, c.want) {
				t.Errorf("from our user: %t: got %v, want %v", c.own, err, c.want)
			}
		}
	})
}
