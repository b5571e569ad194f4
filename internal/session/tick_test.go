package session

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestPollersThatStartApartWakeTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		slow := NextTick(2 * Tick)
		time.Sleep(Tick + 123*time.Millisecond)
		quick := NextTick(Tick)
		if a, b := (<-slow).Sub(start), (<-quick).Sub(start); a != 2*Tick || b != a {
			t.Errorf("they woke after %v and %v, want both after %v", a, b, 2*Tick)
		}
	})
}
