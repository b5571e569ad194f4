package cli

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// The colours are the terminal's own, so they suit its theme.
var (
	boldStyle   = ansi.Style{}.Bold()
	faintStyle  = ansi.Style{}.Faint()
	chosenStyle = ansi.Style{}.Reverse(true)
	redStyle    = ansi.Style{}.ForegroundColor(ansi.Red)
	greenStyle  = ansi.Style{}.ForegroundColor(ansi.Green)
	yellowStyle = ansi.Style{}.ForegroundColor(ansi.Yellow)
	cyanStyle   = ansi.Style{}.ForegroundColor(ansi.Cyan)
)

func styled(style ansi.Style, text string) string {
	if style == nil {
		return text
	}
	return style.Styled(text)
}

// textWidth is the greater of the two ways in which terminals measure, so that text fits in either.
func textWidth(text string) int { return max(ansi.StringWidth(text), ansi.StringWidthWc(text)) }

// headOf returns as much of the start of text as fits a width. Text has no control characters.
func headOf(text string, width int) string {
	end := 0
	for end < len(text) {
		cluster, _ := ansi.FirstGraphemeCluster(text[end:], ansi.GraphemeWidth)
		width -= textWidth(cluster)
		if width < 0 {
			break
		}
		end += len(cluster)
	}
	return text[:end]
}

// shorten makes any text one harmless line of at most a width.
func shorten(text string, width int) string {
	text = oneLine(strings.ReplaceAll(text, "\uFE0F", "")) // terminals differ on how wide it makes a sign
	if head := headOf(text, width); head == text || width < 1 {
		return head
	}
	return headOf(text, width-1) + "…"
}

func padded(text string, width int) string {
	return text + strings.Repeat(" ", max(width-textWidth(text), 0))
}

// wrapLine breaks a line after spaces where it can, and drops no character.
func wrapLine(line string, width int) (pieces []string) {
	line = strings.ReplaceAll(line, "\t", "    ")
	for {
		head := headOf(line, width)
		if head == line {
			return append(pieces, line)
		} else if space := strings.LastIndexByte(head, ' '); space > len(head)/2 {
			head = head[:space+1]
		} else if head == "" { // one cluster is wider than the line
			_, size := utf8.DecodeRuneInString(line)
			head = line[:size]
		}
		pieces, line = append(pieces, head), line[len(head):]
	}
}

// paragraphs collects styled lines of a width. The text that it takes has no controls but line feeds and tabs.
type paragraphs struct {
	width int
	lines []string
}

// add wraps text, with its first line after lead and the others in line with that.
func (p *paragraphs) add(style ansi.Style, lead, text string) {
	indent := textWidth(lead)
	for line := range strings.SplitSeq(text, "\n") {
		for _, piece := range wrapLine(line, p.width-indent) {
			p.lines = append(p.lines, styled(style, lead+piece))
			lead = strings.Repeat(" ", indent)
		}
	}
}

// quote adds a line behind a rule. In code, the rule tells the text's own line breaks from ours.
func (p *paragraphs) quote(style ansi.Style, line string, code bool) {
	rule := "│ "
	for _, piece := range wrapLine(line, p.width-2) {
		p.lines = append(p.lines, styled(faintStyle, rule)+styled(style, piece))
		if code {
			rule = "↪ "
		}
	}
}

func (p *paragraphs) gap() {
	if len(p.lines) > 0 {
		p.lines = append(p.lines, "")
	}
}

// textField is a line of text that the user edits. The library's own would search PATH for a clipboard
// program whenever this binary starts, as it does for every hook.
type textField struct {
	label    string
	key      string // of its draft
	optional bool   // it may be sent empty
	send     func(text string) tea.Cmd

	text   []rune
	cursor int
}

func (f *textField) insert(text string) {
	typed := []rune(plain(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)))
	f.text = slices.Insert(f.text, f.cursor, typed...)
	f.cursor += len(typed)
}

func (f *textField) remove(from, to int) {
	f.cursor = max(from, 0)
	f.text = slices.Delete(f.text, f.cursor, min(to, len(f.text)))
}

func (f *textField) edit(key tea.KeyPressMsg) {
	switch key.String() {
	case "left", "ctrl+b":
		f.cursor = max(f.cursor-1, 0)
	case "right", "ctrl+f":
		f.cursor = min(f.cursor+1, len(f.text))
	case "home", "ctrl+a":
		f.cursor = 0
	case "end", "ctrl+e":
		f.cursor = len(f.text)
	case "backspace", "ctrl+h", "shift+backspace":
		f.remove(f.cursor-1, f.cursor)
	case "delete", "ctrl+d":
		f.remove(f.cursor, f.cursor+1)
	case "ctrl+u":
		f.remove(0, f.cursor)
	case "ctrl+k":
		f.remove(f.cursor, len(f.text))
	case "ctrl+w", "alt+backspace":
		kept := strings.TrimRightFunc(strings.TrimRightFunc(string(f.text[:f.cursor]), unicode.IsSpace), func(r rune) bool { return !unicode.IsSpace(r) })
		f.remove(utf8.RuneCountInString(kept), f.cursor)
	case "ctrl+j", "alt+enter", "shift+enter":
		f.insert("\n")
	default:
		f.insert(key.Text)
	}
}

// view returns the part of the field around its cursor, and the cursor's column.
func (f *textField) view(width int) (line string, column int) {
	label := shorten(f.label, width/2) + ": "
	room := width - textWidth(label) - 1
	flat := strings.NewReplacer("\n", "⏎", "\t", " ")
	before := f.text[max(f.cursor-room, 0):f.cursor]
	for textWidth(flat.Replace(string(before))) > room {
		before = before[1:]
	}
	line = styled(boldStyle, label) + flat.Replace(string(before))
	column = textWidth(line)
	return line + headOf(flat.Replace(string(f.text[f.cursor:])), width-column), column
}
