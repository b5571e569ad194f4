package cli

import (
	"context"
	"reflect"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

// inbox is the state of the full screen. It talks to the daemon only in the commands that Update returns.
type inbox struct {
	ctx context.Context
	now func() time.Time

	width, height int

	live     liveUpdate // the latest that had a view
	received time.Time
	lost     error // why the view is out of date, if it is
	rows     []wire.Live
	listTop  int

	pane      pane // of the chosen row
	automatic bool // the user has neither chosen that row nor acted on it

	lastKey   string // unless a key that only moves came after it
	lastKeyAt time.Time

	// At most one of these takes the keys.
	sheet  bool
	prompt *keyPrompt
	field  *textField

	sheetTop int
	drafts   map[string]string // what was typed and not sent, by the field's key
	notice   string
	noticeAt time.Time
}

func newInbox(ctx context.Context, now func() time.Time) *inbox {
	return &inbox{ctx: ctx, now: now, drafts: map[string]string{}, automatic: true}
}

type clockTick struct{}

// Init implements tea.Model. It starts the clock that keeps the waiting times right.
func (m *inbox) Init() tea.Cmd {
	return tea.Every(time.Second, func(time.Time) tea.Msg { return clockTick{} })
}

// Update implements tea.Model.
func (m *inbox) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	const noticeTime = 10 * time.Second
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.FocusMsg, tea.ResumeMsg:
		m.pane.shownAt = m.now()
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	case tea.PasteMsg:
		if m.field != nil {
			m.field.insert(msg.Content)
		} else {
			m.say("Pasted text goes only into a field: press r first.")
		}
	case clockTick:
		if m.now().Sub(m.noticeAt) > noticeTime {
			m.notice = ""
		}
		m.pane.failure = nil // so that it is tried again
		cmd = m.Init()
	case liveUpdate:
		m.receive(msg)
	case paneContent:
		m.pane.receive(msg)
	case actionResult:
		m.finish(msg)
	}
	m.followChoice()
	m.arrange()
	return m, tea.Batch(cmd, m.loadPane())
}

func (m *inbox) say(notice string) { m.notice, m.noticeAt = notice, m.now() }

func (m *inbox) receive(update liveUpdate) {
	if m.lost != nil {
		m.pane.shownAt, m.pane.failure = m.now(), nil
	}
	m.lost = update.err
	if update.err == nil {
		m.live, m.received, m.rows = update, m.now(), snoozedLast(update.view.Sessions)
	}
}

// clock returns the daemon's time, in seconds.
func (m *inbox) clock() float64 { return m.live.view.Now + m.now().Sub(m.received).Seconds() }

func (m *inbox) indexOf(id string) int {
	return slices.IndexFunc(m.rows, func(row wire.Live) bool { return row.ID == id })
}

// chosen returns nil if the list is empty.
func (m *inbox) chosen() *wire.Live {
	if i := m.indexOf(m.pane.id); i >= 0 {
		return &m.rows[i]
	}
	return nil
}

func (m *inbox) choose(row *wire.Live, automatic bool) {
	m.automatic = automatic
	if row.ID != m.pane.id {
		m.pane = pane{id: row.ID, ask: row.Ask, shownAt: m.now()}
	}
}

func (m *inbox) move(by int) {
	if len(m.rows) > 0 {
		m.choose(&m.rows[max(0, min(m.indexOf(m.pane.id)+by, len(m.rows)-1))], false)
	}
}

func waitsForUser(row wire.Live) bool {
	return row.SnoozedUntil == 0 && (row.Status == "blocked" || row.Status == "done")
}

// followChoice keeps a row chosen and its pane current. A choice that is not the user's gives way to a row that waits.
func (m *inbox) followChoice() {
	row := m.chosen()
	switch busy := m.field != nil || m.prompt != nil; {
	case len(m.rows) == 0:
		m.pane = pane{}
	case row == nil && busy: // another row would pass for the one that the text goes to
	case row == nil, m.automatic && !busy && !waitsForUser(*row) && waitsForUser(m.rows[0]):
		m.choose(&m.rows[0], true)
	case !reflect.DeepEqual(row.Ask, m.pane.ask):
		m.pane = pane{id: row.ID, ask: row.Ask, shownAt: m.now()}
	}
}

// actionResult is how an action on a row ended.
type actionResult struct {
	action
	below []wire.Live // the rows under it, when the key was pressed
	text  string      // the draft
	said  string
	err   error
}

// action is something to do to one row.
type action struct {
	id      string
	askID   string // the ask that the row had
	draft   string // the key of the draft that it sends
	answers bool   // it answers that ask
	stays   bool   // the row stays chosen
	run     func(context.Context, *client.Client) (said string, err error)
}

func (m *inbox) act(a action) tea.Cmd {
	result, daemon := actionResult{action: a, below: m.rows[m.indexOf(a.id)+1:], text: m.drafts[a.draft]}, m.live.daemon
	m.automatic = false
	m.say("Sending…")
	delete(m.drafts, a.draft) // or it could be sent again while it is on its way
	return func() tea.Msg {
		result.said, result.err = a.run(m.ctx, daemon)
		return result
	}
}

// finish tells the result, and moves on to the next row that waits.
func (m *inbox) finish(r actionResult) {
	if r.err != nil && r.text != "" {
		m.drafts[r.draft] = client.JoinKnown(" ", r.text, m.drafts[r.draft])
		m.say("Failed: " + r.err.Error() + " (your text is kept)")
		return
	} else if r.err != nil {
		m.say("Failed: " + r.err.Error())
		return
	}
	m.say(r.said)
	row := m.chosen()
	if r.stays || row == nil || row.ID != r.id || m.field != nil || m.prompt != nil {
		return
	}
	m.automatic = true
	if waitsForUser(*row) && row.Ask != nil && (row.Ask.ID != r.askID || r.answers && len(row.MoreAsks) > 0) {
		return // it has more to ask
	}
	for _, next := range slices.Concat(r.below, m.rows) {
		if i := m.indexOf(next.ID); i >= 0 && next.ID != r.id && waitsForUser(m.rows[i]) {
			m.choose(&m.rows[i], true)
			return
		}
	}
}
