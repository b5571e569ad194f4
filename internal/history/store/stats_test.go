package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"whowaits/internal/history/cost"
	"whowaits/internal/session"
)

const (
	sonnet = "claude-sonnet-4-5"
	dayMS  = quartersPerDay * quarterMS
	// The test's days begin at a quarter past six, as Nepal's do in the evening.
	firstBorder session.Time = 20_000*dayMS + 73*quarterMS
)

func borders(days int) (all []session.Time) {
	for i := range days + 1 {
		all = append(all, firstBorder+session.Time(i)*dayMS)
	}
	return all
}

func (r *rig) stats(f StatsFilter) Stats {
	r.t.Helper()
	s, err := r.Stats(r.t.Context(), f)
	must(r.t, err)
	return s
}

// A story does at random all that can happen to sessions, and keeps the spans that should count.
type story struct {
	*rig
	*rand.Rand
	said    map[string][]session.Message // each transcript
	spans   []session.Transition
	deleted map[string]bool
	clock   session.Time
	serial  int
}

func pick[T any](s *story, of ...T) T { return of[s.IntN(len(of))] }

func (s *story) messages(id string) (b session.Batch) {
	b.Details = session.Details{Client: pick(s, "", "claude", "codex"), Directory: pick(s, "", shop, "/src/api")}
	for range s.IntN(6) {
		s.serial++
		m := session.Message{At: s.clock - session.Time(s.IntN(dayMS)), Key: uint64(s.serial), Kind: pick(s, session.Usage, session.Call, session.Result)}
		switch m.Kind {
		case session.Usage:
			m.Model, m.Tokens = pick(s, "", "unknown", sonnet, "gpt-5"), &session.Tokens{Input: s.Int64N(99), Output: 1, CacheRead: s.Int64N(1 << 40), CacheWrite: 2}
			m.CacheWrite1h, m.RequestSize = s.Int64N(3), s.Int64N(400_000)
		case session.Call:
			m.Tool, m.CallID = pick(s, "Bash", "Edit"), fmt.Sprint(s.IntN(4))
		default:
			m.Failed, m.CallID = s.IntN(3) > 0, fmt.Sprint(s.IntN(4))
		}
		b.Add(m)
	}
	s.said[id] = append(s.said[id], b.Messages...)
	return b
}

// whole returns a transcript as it is read from its start.
func (s *story) whole(id string) Update {
	b := s.messages(id)
	b.Messages = nil
	for _, m := range s.said[id] {
		b.Add(m)
		b.Anchor(m.Key)
	}
	return Update{SessionID: id, Batch: b, Mode: Replace}
}

func (s *story) update() Update {
	id := pick(s, "a", "b", "c", "d", "sub", "mcp")
	var u Update
	switch s.IntN(4) {
	case 0:
		s.said[id] = s.said[id][:s.IntN(len(s.said[id])+1)]
		u = s.whole(id)
	case 1:
		s.said[id] = slices.Clone(s.said[pick(s, "a", "b", "c")])
		u = s.whole(id)
	default:
		u = Update{SessionID: id, Batch: s.messages(id)}
		for _, m := range u.Batch.Messages {
			u.Batch.Anchor(m.Key)
		}
	}
	switch id {
	case "sub":
		u.Batch.Details.ParentID = "a"
	case "mcp":
		u.Batch.Details.JoinedTo = "d"
	}
	return u
}

func (s *story) step() {
	ctx, id := s.t.Context(), pick(s, "a", "b", "c", "d")
	s.clock += session.Time(s.IntN(dayMS / 12))
	switch n := s.IntN(40); {
	case n < 16:
		s.ingest([]Update{s.update(), s.update(), s.update()}[:1+s.IntN(3)]...)
	case n < 19:
		b := s.messages("ours")
		must(s.t, s.Transcribe(ctx, id, b))
	case n < 22:
		must(s.t, s.SavePresence(ctx, []session.Presence{{SessionID: pick(s, id, "pane"), Client: "claude", Directory: pick(s, "", shop)}}))
	case n < 24:
		must(s.t, s.write(ctx, func(t *tx) error {
			for r := range t.stored(id) {
				r.Project = pick(s, shop, "/src")
				t.save(r)
			}
			return nil
		}))
	case n < 35:
		e := session.Transition{
			SessionID: pick(s, id, "pane"), At: s.clock, Machine: s.machine, To: session.Idle,
			From:      pick(s, session.Working, session.Blocked, session.Blocked, session.Unknown, session.Done, ""),
			PrevMS:    pick(s, nil, new(int64(0)), new(s.Int64N(quarterMS)), new(s.Int64N(2*dayMS))),
			PrevAbout: about(pick(s, session.Permission, session.Question), pick(s, "", "Edit", "Bash: git push")),
		}
		must(s.t, s.AppendTimeline(ctx, []session.Transition{e}))
		s.spans = append(s.spans, e)
	case n < 38:
		f := session.Merge{Placeholder: "pane", SessionID: id, Overlap: s.clock - session.Time(s.IntN(dayMS/4)), At: s.clock}
		must(s.t, s.MergePlaceholder(ctx, f))
		s.spans = slices.DeleteFunc(s.spans, func(e session.Transition) bool { return e.SessionID == "pane" && e.At >= f.Overlap })
		for i := range s.spans {
			if s.spans[i].SessionID == "pane" {
				s.spans[i].SessionID = id
			}
		}
	default:
		if err := s.Delete(ctx, id); !errors.Is(err, session.ErrNotFound) {
			must(s.t, err)
			s.deleted[id] = true
		}
	}
}

func usedBy(m *session.Message) Used {
	var builtIn *cost.Table
	return Used{*m.Tokens, builtIn.Model(m.Model).Price(cost.UseOf(m))}
}

func ranIn(s *session.Session, project string) bool {
	return project == "" || project == s.Directory || project == s.Project
}

// same is equal, but for the rounding of each cell to a fraction of a billionth of a dollar.
func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-12, 1e-8)); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// checkUsage holds each session's Spending, and every way to read the usage, to the stored messages.
func (s *story) checkUsage(f StatsFilter, want Used) {
	ctx := s.t.Context()
	usage := UsageFilter{From: f.Borders[0], Until: f.Borders[len(f.Borders)-1], Project: f.Directory}
	got, err := s.Used(ctx, usage)
	must(s.t, err)
	same(s.t, "the days' usage", got, want)
	sessions, err := s.UsageBySession(ctx, usage)
	must(s.t, err)
	got = Used{}
	for _, one := range sessions {
		got = got.Plus(one.Used)
	}
	same(s.t, "the sessions' usage", got, want)
	for id, r := range s.settled() {
		var own Used
		for i := range r.Outline {
			if r.Own[i] && r.Outline[i].Kind == session.Usage {
				own = own.Plus(usedBy(&r.Outline[i]))
			}
		}
		same(s.t, "the cost of "+id, CostOf(nil, r.Spending), own.Cost)
	}
}

// settled returns every session, with its messages and which of them are its own.
func (s *story) settled() map[string]*session.Relative {
	own := map[string]*session.Relative{}
	must(s.t, s.read(s.t.Context(), func(t *tx) error {
		rows, err := t.rows(``)
		must(s.t, err)
		var all []*session.Relative
		for _, r := range rows {
			outline, err := t.outline(r)
			must(s.t, err)
			own[r.ID] = &session.Relative{Record: &r.Record, Outline: outline}
			all = append(all, own[r.ID])
		}
		session.Settle(all)
		return nil
	}))
	return own
}

// recount works the figures out from the stored messages and the story's spans.
//
//nolint:gocognit // the naive count, kept in one piece
func (s *story) recount(f StatsFilter) Stats {
	want := Stats{
		Days: make([]Spent, len(f.Borders)-1), Clients: map[string]Spent{}, Projects: map[string]Spent{},
		Models: map[string]Used{}, Commands: map[Command]Waited{}, Tools: map[Tool]Called{},
	}
	plus := func(a, b Spent) Spent {
		return Spent{a.WorkingMS + b.WorkingMS, a.WaitingMS + b.WaitingMS, a.Waits + b.Waits, a.Unknown + b.Unknown, a.Plus(b.Used)}
	}
	spend := func(of *session.Session, day int, v Spent) {
		want.Total, want.Days[day] = plus(want.Total, v), plus(want.Days[day], v)
		setUnlessZero(want.Clients, of.Client, plus(want.Clients[of.Client], v))
		project := of.ProjectOr(of.Directory)
		setUnlessZero(want.Projects, project, plus(want.Projects[project], v))
	}
	sessions, own := map[string]session.Session{}, s.settled()
	for id := range own {
		sessions[id] = s.session(id).Session
	}
	for day := range want.Days {
		from, to := f.Borders[day], f.Borders[day+1]
		within := func(at session.Time) bool { return from <= at && at < to }
		for id, of := range sessions {
			calls := map[string]session.Message{}
			for i, m := range own[id].Outline {
				if m.Kind == session.Call {
					calls[m.CallID] = m
				}
				call, known := calls[m.CallID]
				if !known {
					call = m
				}
				switch tool := (Tool{of.Client, call.Tool}); {
				case !own[id].Own[i] || !of.Listed() || !ranIn(&of, f.Directory):
				case m.Kind == session.Usage && within(m.At):
					spend(&of, day, Spent{Used: usedBy(&m)})
					want.Models[m.Model] = want.Models[m.Model].Plus(usedBy(&m))
				case m.Kind == session.Call && within(m.At):
					want.Tools[tool] = Called{want.Tools[tool].Calls + 1, want.Tools[tool].Failures}
				case m.Failed && within(call.At):
					want.Tools[tool] = Called{want.Tools[tool].Calls, want.Tools[tool].Failures + 1}
				}
			}
		}
		for _, e := range s.spans {
			of := sessions[e.SessionID]
			var ms, ends int64
			if within(e.At) {
				ends = 1
			}
			if e.PrevMS != nil {
				ms = int64(max(min(e.At, to)-max(e.At-session.Time(*e.PrevMS), from), 0))
			}
			switch {
			case s.deleted[e.SessionID] || e.From == "" || e.From == session.Done || !ranIn(&of, f.Directory):
			case e.From == session.Unknown || e.PrevMS == nil:
				spend(&of, day, Spent{Unknown: ends})
			case e.From == session.Working:
				spend(&of, day, Spent{WorkingMS: ms})
			default:
				spend(&of, day, Spent{WaitingMS: ms, Waits: ends})
				if c := (Command{of.Client, e.PrevAbout.Summary}); e.PrevAbout.Reason == session.Permission {
					setUnlessZero(want.Commands, c, Waited{want.Commands[c].MS + ms, want.Commands[c].Waits + ends})
				}
			}
		}
	}
	return want
}

func TestKeptFiguresEqualARecount(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &story{
				rig: newRig(t), Rand: rand.New(rand.NewPCG(seed, 0)),
				said: map[string][]session.Message{}, deleted: map[string]bool{}, clock: firstBorder + 2*dayMS,
			}
			for step := range 40 {
				s.step()
				f := StatsFilter{Borders: pick(s, borders(7), borders(7)[2:4]), Directory: pick(s, "", "", shop, "/src")}
				got := s.stats(f)
				got.AllClients, got.AllProjects = nil, nil
				same(t, fmt.Sprint("after step ", step), got, s.recount(f))
				f.Directory = strings.TrimSuffix(f.Directory, "/src") // for usage, all that lies in it would count
				s.checkUsage(f, s.recount(f).Total.Used)
			}

			all := StatsFilter{Borders: borders(7)}
			before := s.stats(all)
			page, err := s.List(t.Context(), ListFilter{Limit: 1})
			must(t, err)
			for _, c := range page.Clients {
				var called Called
				for tool, v := range before.Tools {
					if tool.Client == c.Client {
						called = Called{called.Calls + v.Calls, called.Failures + v.Failures}
					}
				}
				equal(t, "totals of "+c.Client, []any{before.Clients[c.Client].Tokens, called}, []any{c.Tokens, Called{int64(c.Calls), int64(c.Errors)}})
			}
			must(t, s.PruneTimeline(t.Context(), s.clock+1))
			same(t, "after pruning", []any{s.stats(all), s.count("timeline")}, []any{before, 0})

			for _, id := range []string{"a", "b", "c", "d", "sub", "mcp", "pane"} {
				must(t, s.SavePresence(t.Context(), []session.Presence{{SessionID: id}}))
				_ = s.Delete(t.Context(), id) // it may be deleted already
			}
			equal(t, "rows left", s.count("session_stats")+s.count("day_stats"), 0)
		})
	}
}

// BenchmarkStatsOfAHeavyTimeline reads 400 days on which 12 projects worked and waited
// around the clock, and adds to the last of them.
func BenchmarkStatsOfAHeavyTimeline(b *testing.B) {
	s, err := Open(b.Context(), b.TempDir()+"/bench.db", session.Machine{ID: "m"})
	must(b, err)
	defer func() { must(b, s.Close()) }()
	const days, projects, turnMS = 400, 12, dayMS / 40
	entry := func(day, project, turn int) session.Transition {
		return session.Transition{
			SessionID: fmt.Sprint(day, "-", project), Client: "claude", Directory: fmt.Sprint("/src/", project),
			At: firstBorder + session.Time(day*dayMS+(turn+1)*turnMS), PrevMS: new(int64(turnMS)),
			From:      []session.Status{session.Working, session.Blocked}[turn%2],
			PrevAbout: about(session.Permission, fmt.Sprint("Tool", turn%16)),
		}
	}
	for day := range days {
		var entries []session.Transition
		for i := range projects * 40 {
			entries = append(entries, entry(day, i%projects, i/projects))
		}
		must(b, s.AppendTimeline(b.Context(), entries))
	}
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			_, err := s.Stats(b.Context(), StatsFilter{Borders: borders(days)})
			must(b, err)
		}
	})
	b.Run("append", func(b *testing.B) {
		for b.Loop() {
			must(b, s.AppendTimeline(b.Context(), []session.Transition{entry(days-1, 0, 21)}))
		}
	})
}

func about(reason session.Reason, summary string) session.Subject {
	tool, command, _ := strings.Cut(summary, ": ")
	return session.Subject{Reason: reason, Summary: summary, Tool: tool, Command: command}
}
