package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// watcher drives an inbox with a clock of its own, against a daemon that records what it is sent.
type watcher struct {
	*testing.T
	inbox  *inbox
	daemon *client.Client
	now    time.Time

	mu      sync.Mutex
	posts   []string
	reads   map[string]any // by the end of the path
	refusal string         // of every post
}

func newWatcher(t *testing.T, rows ...wire.Live) *watcher {
	w := &watcher{T: t, now: time.Unix(100_000, 0), reads: map[string]any{}}
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	w.daemon, w.inbox = client.New(server.URL, ""), newInbox(t.Context(), func() time.Time { return w.now })
	w.resize(80, 24)
	w.show(rows...)
	return w
}

func (w *watcher) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	path := strings.TrimPrefix(r.URL.Path, "/api/agents/")
	body, _ := io.ReadAll(r.Body)
	switch value, known := w.reads[path]; {
	case r.Method == http.MethodPost && w.refusal != "":
		wire.WriteError(out, http.StatusConflict, "refused", w.refusal)
	case r.Method == http.MethodPost:
		w.posts = append(w.posts, client.JoinKnown(" ", path, strings.ReplaceAll(string(body), `"`, "")))
		wire.WriteJSON(out, http.StatusOK, wire.Act{Decision: "allow"})
	case known:
		wire.WriteJSON(out, http.StatusOK, value)
	default:
		wire.WriteError(out, http.StatusNotFound, "not_found", "no such session")
	}
}

func (w *watcher) locked(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *watcher) send(msg tea.Msg) {
	cmds, isBatch := msg.(tea.BatchMsg)
	if !isBatch {
		_, cmd := w.inbox.Update(msg)
		cmds = tea.BatchMsg{cmd}
	}
	for _, cmd := range cmds {
		if cmd != nil {
			w.send(cmd())
		}
	}
}

func (w *watcher) resize(width, height int) { w.send(tea.WindowSizeMsg{Width: width, Height: height}) }

func (w *watcher) show(rows ...wire.Live) {
	w.send(liveUpdate{view: wire.LiveView{Now: float64(w.now.Unix()), Sessions: rows}, daemon: w.daemon, mayAct: true})
}

// pressEvery presses each character as a key, after a gap.
func (w *watcher) pressEvery(gap time.Duration, keys string) {
	for _, key := range keys {
		w.now = w.now.Add(gap)
		msg := tea.KeyPressMsg{Code: key}
		if unicode.IsPrint(key) {
			msg.Text = string(key)
		}
		w.send(msg)
	}
}

func (w *watcher) press(keys string) { w.pressEvery(2*time.Second, keys) }

var styleSequence = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func (w *watcher) screen() string { return styleSequence.ReplaceAllString(w.inbox.View().Content, "") }

func (w *watcher) sees(texts ...string) {
	w.Helper()
	for _, text := range texts {
		if !strings.Contains(w.screen(), text) {
			w.Errorf("no %q in:\n%s", text, w.screen())
		}
	}
}

// sent checks what was posted since the last check, and which row is chosen now.
func (w *watcher) sent(chosen string, want ...string) {
	w.Helper()
	var got []string
	w.locked(func() { got, w.posts = w.posts, nil })
	if !slices.Equal(got, want) || w.inbox.pane.id != chosen {
		w.Errorf("sent %q and chose %q, want %q and %q, at:\n%s", got, w.inbox.pane.id, want, chosen, w.screen())
	}
}

func rowIn(status, id string) wire.Live {
	return wire.Live{ID: id, Title: "Title " + id, Status: status, Can: []session.Ability{session.CanReply, session.CanStop, session.CanFocus}}
}

func rowAsking(id, askID, command string) wire.Live {
	row := rowIn("blocked", id)
	row.Ask = &wire.Ask{ID: askID, Summary: "Bash", Detail: command, Answerable: true}
	return row
}

func allowed(id, askID string) string { return id + "/answer {ask_id:" + askID + ",decision:allow}" }

func TestWatchGoesThroughAllThatWaits(t *testing.T) {
	choices := rowAsking("c", "3", "make")
	choices.Ask.Options = []wire.AskOption{{ID: "once", Label: "Yes", Decision: "allow"}, {ID: "ever", Label: "Always", Decision: "allow", Lasting: true}}
	w := newWatcher(t, rowAsking("a", "1", "ls"), rowAsking("b", "2", "rm x"), choices, rowIn("done", "d"), rowIn("done", "e"), rowIn("working", "f"))
	w.sees("3 waiting · 2 finished · 1 working", "│ ls", "a allow")
	w.press("a")
	w.sent("b", allowed("a", "1"))
	w.press("dnot x\r")
	w.sent("c", "b/answer {ask_id:2,decision:deny,message:not x}")
	w.sees("2  Always", "also decides later asks")
	w.press("32")
	w.sent("d", "c/answer {ask_id:3,decision:allow,option_id:ever}")
	w.press("r\rgo onn\x7f\r")
	w.sent("e", "d/reply {text:go on,queue:true}")
	w.press("te")
	w.sent("a", "e/focus", "e/seen")
	w.press("EGex")
	w.sent("a", "d/seen", "e/seen", "f/stop")
	w.press("?")
	w.sees("Go to its terminal")
	w.press("a")
	w.sent("a")
}

func TestWatchAnswersNoAskThatWasNotSeen(t *testing.T) {
	rows := []wire.Live{rowAsking("a", "1", "ls"), rowAsking("b", "2", "rm -r /")}
	for _, delay := range []time.Duration{time.Millisecond, 250 * time.Millisecond, 660 * time.Millisecond, time.Second} {
		w := newWatcher(t, rows...)
		w.press("a")
		w.pressEvery(delay, "a")
		w.pressEvery(30*time.Millisecond, strings.Repeat("a", 200))
		w.sent("b", allowed("a", "1"))
		w.press("a")
		w.sent("a", allowed("b", "2"))
	}
	for name, happen := range map[string]func(*watcher){
		"a paste":                  func(w *watcher) { w.send(tea.PasteMsg{Content: "a"}) },
		"a paste without brackets": func(w *watcher) { w.pressEvery(0, "so, a 1 dare\rx a") },
		"typing":                   func(w *watcher) { w.pressEvery(200*time.Millisecond, "ok a 1") },
		"a new ask":                func(w *watcher) { w.show(rowAsking("a", "9", "ls")); w.pressEvery(time.Second/2, "a") },
		"a changed ask":            func(w *watcher) { w.show(rowAsking("a", "1", "rm")); w.pressEvery(time.Second/2, "a") },
		"a return to the window":   func(w *watcher) { w.send(tea.FocusMsg{}); w.pressEvery(time.Second/2, "a") },
		"the sheet":                func(w *watcher) { w.press("?\x1b"); w.pressEvery(time.Second/2, "a") },
		"a tiny window":            func(w *watcher) { w.resize(10, 3); w.press("a") },
		"a lost daemon":            func(w *watcher) { w.send(liveUpdate{err: io.EOF}); w.press("a"); w.sees("Out of date") },
		"a reply that is refused": func(w *watcher) {
			w.show(wire.Live{ID: "a", Status: "blocked", Ask: rows[0].Ask})
			w.press("radd")
			w.sees("takes no reply")
		},
		"a token that only reads": func(w *watcher) {
			w.send(liveUpdate{view: wire.LiveView{Sessions: rows}, daemon: w.daemon})
			w.press("a")
			w.sees("may only read")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWatcher(t, rows...)
			w.now = w.now.Add(time.Minute)
			happen(w)
			w.sent("a")
		})
	}
}

func TestWatchAllowsOnlyWhatWasWhollyShown(t *testing.T) {
	var command strings.Builder
	for i := range 40 {
		fmt.Fprintf(&command, "step%d;\n", i)
	}
	row, whole := rowAsking("a", "1", "step0;"), rowAsking("a", "1", command.String())
	row.Ask.DetailCut = true
	w := newWatcher(t, row)
	w.press("  a")
	w.sees("Not all of it could be read", "not all of it is here")

	w.locked(func() { w.reads["a/asks"] = wire.AskList{Asks: []wire.Ask{*whole.Ask}} })
	w.send(liveUpdate{err: io.EOF})
	w.show(row)
	w.press("a")
	w.sees("there is more to read")
	w.press("  ")
	w.resize(30, 14)
	var shown strings.Builder
	for range 40 {
		shown.WriteString(w.screen())
		if w.inbox.linesBelow() <= 0 {
			break
		}
		w.press("a ") // the refusal covers some lines
	}
	for line := range strings.Lines(command.String()) {
		if !strings.Contains(shown.String(), line) {
			t.Errorf("%q was never shown", line)
		}
	}
	w.sent("a")
	w.press("a")
	w.sent("a", allowed("a", "1"))
}

func TestWatchKeepsTextWithWhatItWasTypedFor(t *testing.T) {
	w := newWatcher(t, rowAsking("a", "1", "ls"), rowIn("done", "b"))
	w.press("dno")
	w.show(rowAsking("a", "2", "pwd"), rowIn("done", "b"))
	w.press(" way\r")
	w.sent("a", "a/answer {ask_id:1,decision:deny,message:no way}")

	w.press("jrone\x1bkjr")
	w.send(tea.PasteMsg{Content: "\r\ntwo\x1b[2J 日本"})
	w.sees("Reply: one⏎two 日本")
	w.show(rowAsking("a", "2", "pwd"))
	w.locked(func() { w.refusal = "it has ended" })
	w.press("\r")
	w.sees("Failed: it has ended")
	w.locked(func() { w.refusal = "" })
	w.show(rowAsking("a", "2", "pwd"), rowIn("done", "b"))
	w.press("jr\r")
	w.sent("a", `b/reply {text:one\ntwo 日本,queue:true}`)
	w.press("jr\r")
	w.sent("b")
}

func TestWatchAsksQuestionsOneByOne(t *testing.T) {
	row, options := rowAsking("a", "1", ""), []wire.QuestionOption{{Label: "X"}, {Label: "Y", Description: "the other"}}
	row.Ask.Questions = []wire.AskQuestion{{Text: "One?", Options: options}, {Text: "Many?", Multiple: true, Options: options}, {Text: "Why?"}}
	w := newWatcher(t, row)
	w.sees("Question 1 of 3", "the other")
	w.press("a2")
	w.pressEvery(50*time.Millisecond, "22\r")
	w.sees("Many?", "2  [ ] Y")
	w.press("2")
	w.pressEvery(50*time.Millisecond, "121")
	w.press("\r12")
	w.sees("1  [x] X", "2  [x] Y")
	w.press("\rrso\r")
	w.sent("a", "a/answer {ask_id:1,decision:allow,answers:{0:[Y],1:[X,Y],2:[so]}}")
}

func TestWatchSnoozesAndWakes(t *testing.T) {
	first, second := rowAsking("a", "1", "ls"), rowIn("done", "b")
	w := newWatcher(t, first, second)
	w.press("z1h")
	w.sent("b", fmt.Sprintf("a/snooze {until:%d}", w.now.Unix()+3600))
	first.SnoozedUntil = float64(w.now.Unix() + 3600)
	w.show(first, second)
	w.sees("whowaits  1 finished · 1 snoozed", "SNOOZED 1")
	w.press("e")
	w.sent("b", "b/seen")
	w.press("jz")
	w.sent("a", "a/snooze {until:0}")
}

func TestWatchMovesOnlyAChoiceThatIsNotTheUsers(t *testing.T) {
	w := newWatcher(t, rowIn("working", "a"), rowIn("working", "b"))
	w.show(rowAsking("b", "1", "ls"), rowIn("working", "a"))
	w.sent("b")
	w.press("j")
	w.show(rowAsking("c", "2", "ls"), rowAsking("b", "1", "ls"), rowIn("working", "a"))
	w.sent("a")
	w.show()
	w.sees("No agent is running")
}

func TestWatchShowsHowAReplyEnded(t *testing.T) {
	row := rowIn("done", "a")
	row.LastWords = "Not stored yet."
	w := newWatcher(t, row)
	w.sees("Not stored yet.")
	w.locked(func() {
		w.reads["a/messages"] = wire.MessagePage{Messages: []wire.Message{
			{Kind: "reply", Text: strings.Repeat("I did a thing.\n", 30) + "Shall I go on?"}, {Kind: "call", Tool: "Bash", Text: "make"}, {Kind: "prompt", Text: "Do it"},
		}}
	})
	row.Stored++
	w.show(row)
	w.sees("Shall I go on?")
	w.press("bbbb")
	w.sees("> Do it", "▸ Bash: make")
}

func TestWatchFitsAnyTextIntoAnyWindow(t *testing.T) {
	awkward := "a\x1b[2J\x1b]52;c;ZXZpbA==\x07\u009b\u202e\r\tb\n" + strings.Repeat("日本語👩‍👩‍👧⚠️é👍🏽", 20)
	base := wire.Live{Client: awkward, Machine: awkward, Title: awkward, Project: awkward, Branch: awkward, LastWords: awkward, Hint: awkward, Since: 1}
	var rows []wire.Live
	for i, status := range []string{"blocked", "blocked", "blocked", "done", "working"} {
		row := base
		row.ID, row.Status, row.WhyNot = fmt.Sprint(i, awkward, "\a"), status, map[session.Ability]string{session.CanAnswer: awkward, session.CanReply: awkward}
		rows = append(rows, row)
	}
	rows[0].Ask = &wire.Ask{Summary: awkward, Detail: awkward + "!", Subagent: awkward, Answerable: true, Options: []wire.AskOption{{Label: awkward}}}
	rows[1].Ask = &wire.Ask{Questions: []wire.AskQuestion{{Text: awkward, Multiple: true, Options: []wire.QuestionOption{{Label: awkward, Description: awkward}}}}}
	rows[3].Can = []session.Ability{session.CanReply}
	w := newWatcher(t, rows[0])
	w.sees("a<U+001B>[2J")
	w.locked(func() {
		w.reads[rows[4].ID+"/messages"] = wire.MessagePage{Messages: []wire.Message{{Kind: "reply", Text: awkward}, {Kind: "call", Tool: awkward}}}
	})
	fleet := &wire.Fleet{Machines: []wire.Machine{{Name: awkward}}}
	w.send(liveUpdate{view: wire.LiveView{Now: 1e7, Sessions: rows, Fleet: fleet}, daemon: w.daemon, mayAct: true})
	for _, size := range [][2]int{{1, 1}, {23, 9}, {24, 6}, {24, 24}, {41, 13}, {80, 24}, {120, 6}, {120, 10}, {160, 50}} {
		w.resize(size[0], size[1])
		for _, key := range "\x1bg r\x1bj jajr\x1bj?\x1bz" {
			w.press(string(key))
			w.send(tea.PasteMsg{Content: awkward})
			lines := strings.Split(w.screen(), "\n")
			if len(lines) > size[1] || slices.ContainsFunc(lines, func(line string) bool {
				return textWidth(line) > size[0] || strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) })
			}) {
				t.Fatalf("at %v, after %q: %s", size, key, strings.Join(strings.Split(fmt.Sprintf("%q", lines), `" "`), "\n"))
			}
		}
	}
}

func FuzzWrappingDropsNothing(f *testing.F) {
	f.Add("rm -r 日本語 👩‍👩‍👧  x\u0301\t--force", uint8(5))
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		line := revealLine(text)
		agenttest.Equal(t, "the pieces", strings.Join(wrapLine(line, int(width)), ""), strings.ReplaceAll(line, "\t", "    "))
	})
}

func TestWatchPrintsALineForEachChange(t *testing.T) {
	costly, snoozed, again := rowIn("working", "a"), rowAsking("a", "2", "ls"), rowIn("done", "b")
	costly.Doing, snoozed.SnoozedUntil, again.UpdatedAt = "Edit", 9000, 5
	later := again
	later.UpdatedAt, later.Title = 6, "x\u009b\x1b[2J\ny"
	known := map[string]wire.Live{}
	var got []string
	for _, rows := range [][]wire.Live{
		{rowIn("working", "a")}, {costly}, {rowAsking("a", "1", "ls")}, {rowAsking("a", "2", "ls")}, {snoozed}, {again}, {again}, {later},
	} {
		for _, change := range changesOfStatus(known, wire.LiveView{Now: 1000, Sessions: rows}) {
			var line struct{ ID, From, Status string }
			agenttest.Must(t, json.Unmarshal([]byte(change.line(true, false)), &line))
			got = append(got, line.ID+" "+line.From+">"+line.Status)
			if both := change.line(true, false) + change.line(false, false); strings.ContainsFunc(both, unicode.IsControl) {
				t.Errorf("got %q", both)
			}
		}
	}
	agenttest.Equal(t, "the changes", got, []string{
		"a >working", "a working>blocked", "a blocked>blocked", "a blocked>blocked", "b >done", "a blocked>gone", "b done>done",
	})
}
