package config

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
)

func TestNoNumberIsReadInTwoWays(t *testing.T) {
	New().ServeFlags().VisitAll(func(f *pflag.Flag) {
		texts := map[string][]string{
			"int": {"1.000", "1,000", "1e3", "2.5"}, "days": {"1.000", "1,000", "30.0"}, "duration": {"1.000", "1.000s", "1h1.500m"},
		}
		for _, text := range texts[f.Value.Type()] {
			for _, file := range []string{"%s = %s", "%s = %q"} {
				if _, _, err := resolve(t, fmt.Sprintf(file, keyOf(f.Name), text), nil); !strings.Contains(fmt.Sprint(err), "line 1") {
					t.Errorf(file+": got %v", f.Name, text, err)
				}
			}
			if _, _, err := resolve(t, "", map[string]string{variableOf(f.Name): text}); err == nil || f.Value.Set(text) == nil {
				t.Errorf("%s takes %s from a variable or a flag", f.Name, text)
			}
		}
	})
	if _, _, err := resolve(t, "retention_days = 1.000", nil); !strings.Contains(fmt.Sprint(err), "retention_days is 1.000; set it to a whole number") {
		t.Errorf("got %v", err)
	}
}

func TestNumbersThatMeanOneThing(t *testing.T) {
	s, _, err := resolve(t, "event_ring = 1_000\nidle_timeout = 0\nagent_timeout = '1.5m'\nnotify_grace = '0.250s'",
		map[string]string{"WHOWAITS_MAX_SESSIONS": "010"}, "--timeline-days=030")
	got := []any{s.Hosting.EventRing, s.Hosting.IdleTimeout, s.Hosting.AgentTimeout, s.Notify.Grace, s.Hosting.MaxSessions, s.TimelineDays, err}
	if want := []any{1000, time.Duration(0), 90 * time.Second, time.Second / 4, 10, 30, nil}; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
