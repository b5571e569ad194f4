package copilot

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// recordedAsks returns the lines of a real session with every kind of ask.
func recordedAsks(t testing.TB) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/asks.jsonl")
	agenttest.Must(t, err)
	return strings.SplitAfter(string(data), "\n")
}

// askedAbout writes that session up to the first ask that mentions text.
func askedAbout(t *testing.T, text string) (agenttest.Home, session.Observation, session.Ask) {
	t.Helper()
	home, a := agenttest.NewHome(t), &activity{}
	lines := recordedAsks(t)
	for i, line := range lines {
		a.follow(line)
		if w := a.oldest(); w != nil && strings.Contains(w.ask.Summary, text) {
			home.Write("events.jsonl", lines[:i+1]...)
			return home, session.Observation{Holder: home.Path("inuse.1.lock")}, w.ask
		}
	}
	t.Fatalf("no ask mentions %q", text)
	return home, session.Observation{}, session.Ask{}
}

func keysFor(t *testing.T, o session.Observation, a session.Answer, screen session.Screen) string {
	t.Helper()
	next, err := answerSteps(o, a)
	agenttest.Must(t, err)
	step, err := next(screen)
	agenttest.Must(t, err)
	if step.Keys == nil {
		return ""
	} else if len(step.Anchors) == 0 {
		t.Error("keys with no anchors")
	}
	return fmt.Sprint(step.Keys, step.Decides)
}

func TestAnAskIsAnsweredOnItsOwnDialogOnly(t *testing.T) {
	const yes = "[1] true"
	for about, screens := range map[string]map[string]string{
		"touch one.txt":     {"permission": yes},
		"touch two.txt":     {"permission2": yes},
		"touch notes.txt":   {"subagent-permission": yes, "narrow-permission": yes},
		"touch f0.txt":      {"tall": yes},
		"cart.ts":           {"edit": yes},
		"rates.ts":          {"create": yes},
		"cat /etc/hostname": {"path-shell": yes, "path": yes},
		"Plan: Add rates":   {"plan": yes},
		"Which database":    {"question": "[Down] false", "question-moved": "[Enter] true"},
	} {
		_, o, ask := askedAbout(t, about)
		for name := range strings.FieldsSeq(dialogScreens + " idle draft working tab") {
			screen, denial := agenttest.Captured(t, name), ""
			if screens[name] != "" {
				denial = "[Escape] true"
			}
			allow := session.Answer{Ask: ask, Allow: true}
			if ask.Kind == session.Question {
				allow.Picks = [][]string{{"SQLite"}}
			}
			agenttest.Equal(t, "allowing "+about+" on "+name, keysFor(t, o, allow, screen), screens[name])
			agenttest.Equal(t, "denying "+about+" on "+name, keysFor(t, o, session.Answer{Ask: ask}, screen), denial)
		}
	}
}

func TestALongerCommandIsAnotherOne(t *testing.T) {
	_, o, ask := askedAbout(t, "touch one.txt")
	screen := agenttest.Captured(t, "permission")
	for i, line := range screen.Lines {
		screen.Lines[i] = strings.Replace(line, "touch one.txt", "rm -r a; touch one.txt", 1)
	}
	agenttest.Equal(t, "keys", keysFor(t, o, session.Answer{Ask: ask, Allow: true}, screen), "")
}

func TestAnAskThatLooksTheSameIsStale(t *testing.T) {
	home, o, ask := askedAbout(t, "touch one.txt")
	next, err := answerSteps(o, session.Answer{Ask: ask, Allow: true})
	agenttest.Must(t, err)
	home.Append("events.jsonl", event(0, "permission.completed", agenttest.Object{"requestId": ask.ID}), requested(0, "again", "touch one.txt"))
	_, err = next(agenttest.Captured(t, "permission"))
	agenttest.Equal(t, "stale", errors.Is(err, session.ErrStaleAsk), true)
}

func TestWordsThatCannotBeDeliveredAreRefused(t *testing.T) {
	_, o, ask := askedAbout(t, "Which database")
	for _, a := range []session.Answer{{Ask: ask, Message: "why"}, {Ask: ask, Allow: true, Picks: [][]string{{"Flat files"}}}} {
		_, err := answerSteps(o, a)
		_, refused := errors.AsType[*session.Refusal](err)
		agenttest.Equal(t, "refused", refused, true)
	}
}

func TestAnAskShowsAllThatItWouldDo(t *testing.T) {
	for about, want := range map[string]string{
		"cart.ts":           "-export const vat = 0.2;\n+export const vat = 0.19;\n",
		"touch f0.txt":      "touch f59.txt",
		"cat /etc/hostname": "Outside the allowed paths: /etc/hostname\ncat /etc/hostname > a.txt\n",
	} {
		if _, _, ask := askedAbout(t, about); !strings.Contains(ask.Detail, want) {
			t.Errorf("%s has the detail %q", about, ask.Detail)
		}
	}
}

func FuzzActivity(f *testing.F) {
	for _, line := range recordedAsks(f) {
		if strings.Contains(line, "permission.requested") || strings.Contains(line, "execution_start") {
			f.Add(line)
		}
	}
	screen := agenttest.Captured(f, "question")
	f.Fuzz(func(_ *testing.T, line string) {
		var a activity
		a.follow(line)
		if w := a.oldest(); w != nil && w.step != nil {
			w.step(screen.Lines, &session.Answer{Ask: w.ask})
		}
	})
}
