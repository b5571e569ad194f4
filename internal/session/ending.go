package session

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"whowaits/internal/session/lazyregexp"
)

const (
	// endingLength is the most characters of an Ending. A notification shows that many whole.
	endingLength = 160
	// shortEnding is the length up to which a last paragraph, such as "Done.", says too little alone.
	shortEnding = 20
)

// Ending returns how a reply in Markdown ends, on one line: as many of its closing sentences as fit.
// If they ask something, it ends with the question. A closing list, table or code block is given
// after the words that lead into it if it is short, and is otherwise left out.
func Ending(reply string) string {
	blocks := blocksOf(Uncoloured(reply))
	if len(blocks) == 0 {
		return ""
	}
	last := len(blocks) - 1
	words := blocks[last].text()
	lead := last - 1
	for lead >= 0 && blocks[lead].kind != paragraph {
		lead--
	}
	if lead < 0 || blocks[last].kind == list && asks(words) {
		return LastSentences(words, endingLength)
	}
	switch before := blocks[lead].text(); {
	case blocks[last].kind == paragraph:
		// A sign-off may follow the question, or the options that it offers.
		signOff := asks(before) && !asks(words) && len(words) < endingLength/2
		if signOff || lead == last-1 && len(words) <= shortEnding {
			words = before + " " + words
		}
	case !strings.HasSuffix(before, ":") || asks(before):
		words = before
	case lead == last-1 && fits(before, words):
		words = before + " " + words
	default:
		words = strings.TrimSuffix(before, ":") + "…"
	}
	return LastSentences(words, endingLength)
}

// fits reports whether there is room for the last sentence of lead, and rest.
func fits(lead, rest string) bool {
	all := sentencesOf(lead)
	return utf8.RuneCountInString(all[len(all)-1]+rest) < endingLength
}

type blockKind int

const (
	paragraph blockKind = iota
	heading
	list
	table
	code
)

type block struct {
	kind  blockKind
	lines []string
}

var (
	listMark = lazyregexp.New(`^([-*+•]|\d{1,3}[.)]) +(\[[ xX]\] )?`)
	// inlineMarks matches bold text and links, and code, in which neither counts.
	inlineMarks = lazyregexp.New("(`[^`]+`)|\\*\\*(\\S[^*]*)\\*\\*|!?\\[([^]]+)\\]\\([^) ]+\\)")
)

// blocksOf splits Markdown roughly. It runs for every reply that is indexed, for which a parser is too slow.
func blocksOf(text string) (blocks []block) {
	fence, parted := "", true
	for raw := range strings.Lines(text) {
		line, kind := strings.TrimSpace(raw), paragraph
		first, _ := utf8.DecodeRuneInString(line)
		inList := len(blocks) > 0 && blocks[len(blocks)-1].kind == list
		switch {
		case fence != "" && strings.HasPrefix(line, fence):
			fence, parted = "", true
			continue
		case fence != "":
			kind = code
		case strings.HasPrefix(line, "~~~") || strings.HasPrefix(line, "```") && !strings.HasSuffix(strings.TrimLeft(line, "`"), "`"):
			fence, parted = line[:len(line)-len(strings.TrimLeft(line, line[:1]))], true
			continue
		case strings.Trim(line, "-*_= ") == "":
			parted = parted || !inList
			continue
		case line[0] == '|':
			kind = table
		case line[0] == '#' && strings.HasPrefix(strings.TrimLeft(line, "#"), " "):
			kind, line = heading, strings.TrimLeft(line, "# ")
		case !unicode.IsLetter(first) && listMark.MatchString(line):
			kind, line = list, line[len(listMark.FindString(line)):]
		case inList && (raw[0] == ' ' || raw[0] == '\t'):
			kind = list
		default:
			line = strings.TrimPrefix(line, "> ")
		}
		if parted || blocks[len(blocks)-1].kind != kind {
			blocks, parted = append(blocks, block{kind: kind}), false
		}
		last := &blocks[len(blocks)-1]
		last.lines = append(last.lines, line)
	}
	return blocks
}

// text returns b on one line, without its marks. Of a huge one it gives the end.
func (b block) text() string {
	const mostLines, mostBytes = 40, 4096
	var out strings.Builder
	for _, line := range b.lines[max(len(b.lines)-mostLines, 0):] {
		if last, _ := utf8.DecodeLastRuneInString(out.String()); b.kind != paragraph && out.Len() > 0 && !strings.ContainsRune(".!?:;,{", last) {
			out.WriteByte(';')
		}
		if b.kind == table {
			line = strings.ReplaceAll(strings.Trim(line, "| "), " | ", ", ")
			if strings.Trim(line, "-:|, ") == "" {
				continue
			}
		}
		out.WriteString(" " + line)
	}
	text := out.String()
	if len(text) > mostBytes {
		text = Excerpt(text, endingLength) + " " + strings.ToValidUTF8(text[len(text)-mostBytes:], "")
	}
	if b.kind != code && (strings.Contains(text, "**") || strings.Contains(text, "](")) {
		text = inlineMarks.ReplaceAllString(text, "$1$2$3")
	}
	text = Excerpt(strings.ReplaceAll(text, ";;", ";"), 2*mostBytes)
	if b.kind == code && text != "" {
		return "`" + text + "`"
	}
	return text
}

// LastSentences fits a line into n characters by leaving out its first sentences, and any after its last
// question. A question that is still too long loses its start, and any other sentence its end.
func LastSentences(text string, n int) string {
	n = max(n, 1)
	all := sentencesOf(text)
	for i, sentence := range slices.Backward(all) {
		if isQuestion(sentence) {
			all = all[:i+1]
			break
		}
	}
	words := strings.TrimSpace(all[len(all)-1])
	if letters := []rune(words); len(letters) > n && isQuestion(words) {
		end := string(letters[len(letters)-n+1:])
		return "…" + end[strings.IndexByte(end, ' ')+1:]
	}
	if utf8.RuneCountInString(words) > n {
		return Excerpt(words, n-1)
	}
	for _, sentence := range slices.Backward(all[:len(all)-1]) {
		if utf8.RuneCountInString(sentence+words) > n {
			break
		}
		words = sentence + words
	}
	return words
}

// sentencesOf splits one line into at least one sentence, each with the space that follows it.
func sentencesOf(text string) (all []string) {
	start, inCode := 0, false
	for i, r := range text {
		end := i + utf8.RuneLen(r)
		switch r {
		case '`':
			inCode = !inCode
			continue
		case '。', '！', '？':
		case '.', '!', '?':
			rest, spaced := strings.CutPrefix(strings.TrimLeft(text[end:], closers), " ")
			next, _ := utf8.DecodeRuneInString(rest)
			if !spaced || unicode.IsLower(next) || strings.HasSuffix(text[:end], "e.g.") || strings.HasSuffix(text[:end], "i.e.") {
				continue
			}
			end = len(text) - len(rest)
		default:
			continue
		}
		if !inCode && end < len(text) {
			all, start = append(all, text[start:end]), end
		}
	}
	return append(all, text[start:])
}

// closers may follow the mark that ends a sentence.
const closers = `"”’)*_`

func isQuestion(sentence string) bool {
	sentence = strings.TrimRight(sentence, closers+" ")
	return strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？")
}

func asks(text string) bool { return slices.ContainsFunc(sentencesOf(text), isQuestion) }
