package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"whowaits/internal/client"
	"whowaits/internal/history/export"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// inboxLayout divides the window. From the top: the counts, the list above or beside the pane, a notice, the keys.
// All is zero if the window is too small.
type inboxLayout struct {
	beside               bool
	listWidth, paneWidth int
	list, body           int // heights
}

const (
	inboxFrame  = 3 // the lines of the counts, the notice and the keys
	paneHeading = 2
)

func (m *inbox) layout() inboxLayout {
	const narrowest, wide, widestList, leastBody = 24, 120, 72, 6
	room := m.height - inboxFrame
	switch {
	case m.width < narrowest || room <= paneHeading:
		return inboxLayout{}
	case m.width >= wide && room > leastBody:
		list := min(m.width*45/100, widestList)
		return inboxLayout{true, list, m.width - list - 3, room, room - paneHeading - 1}
	}
	list := max(min(room*2/5, room-paneHeading-leastBody), 0)
	return inboxLayout{false, m.width, m.width, list, room - list - paneHeading}
}

// arrange scrolls to what must be in view. View draws exactly that, and changes nothing.
func (m *inbox) arrange() {
	l, row := m.layout(), m.chosen()
	m.sheetTop = max(min(m.sheetTop, len(m.sheetLines())-(m.height-inboxFrame)), 0)
	if row == nil || l.body == 0 || m.sheet {
		return
	}
	// A notice of several lines covers the end of the pane.
	m.pane.arrange(row, l.paneWidth, max(l.body-len(m.noticeLines())+1, 0), m.now())
	lines, first, last := m.listLines(l)
	m.listTop = max(min(max(m.listTop, last+2-l.list), first-1, len(lines)-l.list), last+1-l.list, 0)
}

// View implements tea.Model.
func (m *inbox) View() tea.View {
	view, l := tea.View{AltScreen: true, ReportFocus: true}, m.layout()
	if l.body == 0 {
		view.Content = shorten("Too small; q quits", m.width)
		return view
	}
	notice := m.noticeLines()
	middle := linesFrom(m.middleLines(l), 0, m.height-2-len(notice))
	last := styled(faintStyle, m.keyHints())
	if m.field != nil {
		var column int
		last, column = m.field.view(m.width)
		view.Cursor = tea.NewCursor(column, m.height-1)
	}
	view.Content = strings.Join(slices.Concat([]string{m.countsLine()}, middle, notice, []string{last}), "\n")
	return view
}

// linesFrom returns exactly height lines, from top on.
func linesFrom(lines []string, top, height int) []string {
	out := make([]string, height)
	copy(out, lines[min(top, len(lines)):])
	return out
}

func (m *inbox) middleLines(l inboxLayout) []string {
	if m.sheet {
		return m.sheetLines()[m.sheetTop:]
	} else if len(m.rows) == 0 && m.live.daemon != nil {
		out := paragraphs{width: m.width, lines: []string{""}}
		out.add(nil, " ", "No agent is running. If one is, \"whowaits doctor\" says why it does not show.")
		return out.lines
	}
	list, _, _ := m.listLines(l)
	list = linesFrom(list, m.listTop, l.list)
	if !l.beside {
		return slices.Concat(list, m.paneLines(l))
	}
	pane := linesFrom(m.paneLines(l), 0, l.list)
	for i := range list {
		list[i] = padded(list[i], l.listWidth) + styled(faintStyle, " │ ") + pane[i]
	}
	return list
}

func (m *inbox) sheetLines() []string {
	const keyWidth = 12
	out := paragraphs{width: max(m.width, 2*keyWidth), lines: []string{""}}
	for _, entry := range keySheet {
		out.add(nil, padded(" "+entry[0], keyWidth), entry[1])
	}
	return out.lines
}

func (m *inbox) countsLine() string {
	if m.lost != nil {
		return styled(redStyle, shorten("Out of date, reconnecting: "+m.lost.Error(), m.width))
	}
	var parts []string
	for _, section := range [][2]string{{"blocked", "waiting"}, {"done", "finished"}, {"working", "working"}, {snoozedSection, "snoozed"}} {
		if count := m.count(section[0]); count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", section[1]))
		}
	}
	line := styled(boldStyle, "whowaits") + "  " + shorten(strings.Join(parts, " · "), m.width-10)
	if unseen := client.OutOfSight(m.live.view.Fleet); unseen != "" {
		line += styled(yellowStyle, headOf("  "+shorten(unseen, m.width-textWidth(line)-2), m.width-textWidth(line)))
	}
	return line
}

func (m *inbox) count(section string) (count int) {
	for i := range m.rows {
		if sectionOf(&m.rows[i]) == section {
			count++
		}
	}
	return count
}

// listLines also returns the first and the last line of the chosen row.
func (m *inbox) listLines(l inboxLayout) (lines []string, first, last int) {
	const timeWidth, agentWidth, roomForAgent = 4, 8, 70
	const indent = 5 + timeWidth
	now, placeWidth := m.clock(), 0
	for i := range m.rows {
		placeWidth = max(placeWidth, textWidth(shorten(m.shortPlace(&m.rows[i]), l.listWidth/5)))
	}
	for i := range m.rows {
		row := &m.rows[i]
		if section := sectionOf(row); i == 0 || section != sectionOf(&m.rows[i-1]) {
			lines = append(lines, styled(faintStyle, fmt.Sprint(headings[section], " ", m.count(section))))
		}
		waited, _, _ := strings.Cut(strings.TrimPrefix(waitLabel(row, now), lowerBound), " ")
		if row.Since == 0 && waited != "" {
			waited = "≥" + waited
		}
		text := fmt.Sprintf(" %*s  ", timeWidth, waited)
		if l.listWidth >= roomForAgent {
			text += padded(shorten(clientLabel(row.Client), agentWidth), agentWidth+1)
		}
		text += padded(shorten(m.shortPlace(row), placeWidth), placeWidth+2)
		text += shorten(cmp.Or(row.Title, untitled), l.listWidth-2-textWidth(text))
		mark, style := statusMark(row)
		rowLines := []string{" " + styled(style, mark) + text}
		if row.ID == m.pane.id {
			rowLines[0] = styled(chosenStyle, padded(">"+mark+text, l.listWidth))
		}
		if detail := rowDetail(row, now, l.listWidth-indent); l.beside && detail != "" && waitsForUser(*row) {
			rowLines = append(rowLines, padded("", indent)+styled(faintStyle, detail))
		}
		if row.ID == m.pane.id {
			first, last = len(lines), len(lines)+len(rowLines)-1
		}
		lines = append(lines, rowLines...)
	}
	return lines, first, last
}

func (m *inbox) shortPlace(row *wire.Live) string {
	return placeLabel(&wire.Live{Machine: row.Machine, Project: row.Project, Directory: row.Directory}, m.live.view.Fleet != nil)
}

// rowDetail says what a row asks, or why it failed, or how its reply ended.
func rowDetail(row *wire.Live, now float64, width int) string {
	switch {
	case row.Ask != nil:
		return shorten(row.Ask.Summary, width)
	case row.Status != "done":
		return shorten(nowDetail(row, now), width)
	case failure(row, now) != "":
		return shorten(client.JoinKnown(": ", failure(row, now), row.LastWords), width)
	default:
		return shorten(replyEnding(row.LastWords, width), width)
	}
}

func statusMark(row *wire.Live) (string, ansi.Style) {
	switch section := sectionOf(row); {
	case section == "blocked":
		return "●", yellowStyle
	case section == "done" && failure(row, 0) != "":
		return "✕", redStyle
	case section == "done":
		return "✓", greenStyle
	case section == "working" && row.Hint != "":
		return "!", yellowStyle
	case section == "working":
		return "◌", cyanStyle
	default:
		return "·", faintStyle
	}
}

func (m *inbox) paneLines(l inboxLayout) []string {
	row, p, now := m.chosen(), &m.pane, m.clock()
	if row == nil {
		return nil
	}
	title := styled(boldStyle, shorten(cmp.Or(row.Title, untitled), l.paneWidth-4))
	if !l.beside {
		title = styled(faintStyle, "─ ") + title + styled(faintStyle, " "+strings.Repeat("─", l.paneWidth-3-textWidth(title)))
	}
	facts := []string{snoozeLabel(row, now), clientLabel(row.Client), placeLabel(row, m.live.view.Fleet != nil)}
	switch {
	case len(row.MoreAsks) > 0:
		facts = append(facts, session.Plural(len(row.MoreAsks), "more ask"))
	case row.Status == "done":
		facts = append(facts, failure(row, now), client.TurnLine(row.LastTurn))
	case row.Ask == nil:
		facts = append(facts, nowDetail(row, now))
	}
	if len(row.Queue) > 0 {
		facts = append(facts, fmt.Sprint(len(row.Queue), " queued"))
	}
	if row.CostUSD != nil && row.UnpricedTokens > 0 {
		facts = append(facts, export.Dollars(*row.CostUSD)+"+")
	} else if row.CostUSD != nil {
		facts = append(facts, export.Dollars(*row.CostUSD))
	}
	about := styled(faintStyle, shorten(client.JoinKnown(" · ", append(facts, shortID(row.ID))...), l.paneWidth))
	heading := []string{title, about}
	if l.beside {
		heading = append(heading, "")
	}
	return slices.Concat(heading, linesFrom(p.lines, p.top, l.body))
}

func (m *inbox) linesBelow() int { return len(m.pane.lines) - m.pane.top - m.layout().body }

// noticeLines returns at least one line, and leaves the pane at least one.
func (m *inbox) noticeLines() []string {
	const most = 3
	l, out := m.layout(), paragraphs{width: m.width}
	switch below := m.linesBelow(); {
	case l.body == 0:
		return []string{""}
	case m.prompt != nil:
		out.add(boldStyle, "", oneLine(m.prompt.text))
	case m.notice != "":
		out.add(yellowStyle, "", oneLine(m.notice))
	case m.field != nil:
		return []string{styled(faintStyle, shorten("Enter sends · Esc leaves · Ctrl+J starts a new line", m.width))}
	case below > 0 && !m.sheet:
		more := shorten("↓ "+session.Plural(below, "more line")+": Space", l.paneWidth)
		return []string{padded("", m.width-l.paneWidth) + styled(yellowStyle, more)}
	default:
		return []string{""}
	}
	return out.lines[:min(len(out.lines), most, l.body)]
}

// keyHints names the keys that work on the chosen row, as far as they fit.
func (m *inbox) keyHints() string {
	const always = "? keys  q quit"
	var hints []string
	offer := func(works bool, hint string) {
		if works && textWidth(strings.Join(slices.Concat(hints, []string{hint, always}), "  ")) <= m.width {
			hints = append(hints, hint)
		}
	}
	row, p := m.chosen(), &m.pane
	switch {
	case m.sheet:
		return "Esc closes"
	case m.prompt != nil:
		return ""
	case row != nil && m.lost == nil && m.live.mayAct:
		asks, question := p.ask != nil && p.ask.Answerable, p.question()
		offer(m.linesBelow() > 0, "Space more")
		offer(asks && p.readAll && allowsOnce(p.ask), "a allow")
		offer(asks && p.readAll && (question != nil || len(p.ask.Options) > 0), "1-9 pick")
		offer(len(p.ticked) > 0, "Enter send")
		offer(asks, "d deny")
		offer(question != nil, "r own words")
		offer(question == nil && slices.Contains(row.Can, session.CanReply), "r reply")
		offer(row.Status == "done", "e seen")
		offer(slices.Contains(row.Can, session.CanStop), "x stop")
		offer(row.SnoozedUntil != 0, "z wake")
		offer(waitsForUser(*row), "z snooze")
		offer(slices.Contains(row.Can, session.CanFocus), "t terminal")
	}
	offer(row != nil && !m.live.mayAct, "(read-only)")
	offer(len(m.rows) > 1, "j k move")
	return strings.Join(append(hints, always), "  ")
}
