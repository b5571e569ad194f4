package store

import (
	"errors"
	"testing"

	"whowaits/internal/session"
)

type noMemo struct{}

func (noMemo) Load(any) error { return nil }
func (noMemo) Save(any) error { return nil }

func TestNothingIsDestroyedUntilASetbackIsMet(t *testing.T) {
	url := newLocation(t)
	if !IsURL(url) {
		t.Skip("only a shared database is put back under a daemon")
	}
	ctx := t.Context()
	s, err := New(url, session.Machine{ID: "m"})
	must(t, err)
	defer func() { must(t, s.Close()) }()
	s.CountWritesIn(noMemo{})
	must(t, s.Connect(ctx, nil))
	must(t, s.CheckWrites(ctx))
	must(t, s.exec(ctx, "lose a write", `UPDATE tickets SET seq = seq - 1`))

	must(t, s.Settle(ctx)) // a later write does not hide it
	if err := s.ForgetOriginals(ctx, []string{"s"}); !errors.Is(err, session.ErrNoDatabase) {
		t.Errorf("a destruction gave %v", err)
	}
	err = s.CheckWrites(ctx)
	if !errors.Is(err, errPutBack) {
		t.Fatalf("the check gave %v", err)
	}
	for range 2 {
		s.Lose(err)
		must(t, errors.Join(s.Connect(ctx, nil), s.CheckWrites(ctx), s.ForgetOriginals(ctx, []string{"s"})))
		if s.Setbacks() != 1 {
			t.Errorf("it counts %d setbacks", s.Setbacks())
		}
	}
}
