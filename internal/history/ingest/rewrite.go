package ingest

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
)

// longestLabel, in bytes, is the longest string without a space that is taken for an id, a date
// or a state. Agents change those as a matter of course, and nothing is lost by it.
const longestLabel = 64

// versions are the entries of one record that are worth an original. There are only two, so
// that a record which changes with every rewrite does not keep every original.
type versions struct {
	first *entry // the earliest, or a later one that has all its text
	shown *entry // the latest that is not abridged
}

// compareTexts marks the entries that are abridged, and returns the copies that hold the versions of a changed record.
func compareTexts(l *log, copies []*copyRead) (holders map[*copyRead]bool, err error) {
	if len(copies) < 2 {
		return nil, nil
	}
	all := map[uint64]versions{}
	for _, c := range copies {
		for i := range c.entries {
			e := &c.entries[i]
			v, known := all[e.id]
			if !known {
				v = versions{e, e}
			} else if err := v.add(l, e); err != nil {
				return nil, err
			}
			all[e.id] = v
		}
	}
	holders = map[*copyRead]bool{}
	for _, v := range all {
		if v.first != v.shown {
			holders[v.first.from], holders[v.shown.from] = true, true
		}
	}
	for _, c := range copies {
		for i := range c.entries {
			if e := &c.entries[i]; e.abridged {
				holders[all[e.id].shown.from] = true
			}
		}
	}
	return holders, nil
}

// add takes a later entry of the record.
func (v *versions) add(l *log, e *entry) error {
	lost, shorter, err := l.compare(v.shown, e)
	if err == nil && v.first != v.shown {
		lost, _, err = l.compare(v.first, e)
	}
	e.abridged = shorter
	if !e.abridged {
		v.shown = e
	}
	if !e.abridged && !lost {
		v.first = e
	}
	return err
}

// compare reports whether the newer entry of a record lacks text of the older, and whether
// it also says less. The session's folder is left out of both, since a project may move.
func (l *log) compare(older, newer *entry) (lost, shorter bool, err error) {
	if older.sum == newer.sum || older.kind != wholeRecord || newer.kind != wholeRecord {
		return false, false, nil
	}
	folders := []string{older.from.Directory, newer.from.Directory}
	slices.SortFunc(folders, func(a, b string) int { return len(b) - len(a) }) // one may lie in the other
	was, err := l.wordingOf(older, folders)
	if err != nil {
		return false, false, err
	}
	is, err := l.wordingOf(newer, folders)
	if err != nil {
		return false, false, err
	}
	lost = !is.includes(was)
	return lost, lost && is.said < was.said, nil
}

// wording is the text of a record, however its JSON is laid out.
type wording struct {
	texts   []string // of its messages, and each of its strings that is no label
	said    int      // the length of its messages' texts and inputs
	folders []string // what is left out of both
}

func (l *log) wordingOf(e *entry, folders []string) (w wording, err error) {
	r, err := e.load()
	if err != nil || agent.Crowded(r.text) {
		return w, err
	}
	w.folders = folders
	p := l.newParsing(e.from.Source(), e.from.Session)
	p.take(r, 0)
	for _, m := range p.batch.Messages {
		text := w.withoutFolders(m.Text)
		w.texts, w.said = append(w.texts, text), w.said+len(text)+len(w.withoutFolders(m.Input))
	}
	w.addStrings(r.text)
	return w, nil
}

// addStrings adds the strings of valid JSON, at any depth.
func (w *wording) addStrings(document string) {
	for {
		start := strings.IndexByte(document, '"')
		if start < 0 {
			return
		}
		value := gjson.Parse(document[start:])
		document = document[start+len(value.Raw):]
		if text := w.withoutFolders(value.Str); len(text) > longestLabel || strings.Contains(text, " ") {
			w.texts = append(w.texts, text)
		}
	}
}

func (w *wording) withoutFolders(text string) string {
	for _, folder := range w.folders {
		text = strings.ReplaceAll(text, folder, "")
	}
	return text
}

// includes reports whether each text of other is one of w's, or the start of one.
func (w *wording) includes(other wording) bool {
	slices.Sort(w.texts)
	return !slices.ContainsFunc(other.texts, func(text string) bool {
		i, _ := slices.BinarySearch(w.texts, text)
		return text != "" && (i == len(w.texts) || !strings.HasPrefix(w.texts[i], text))
	})
}
