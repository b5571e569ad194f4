package ingest

import (
	"whowaits/internal/agent"
	"whowaits/internal/history/originals"
	"whowaits/internal/session"
)

// parts are the lines that a transcript holds for other sessions; see agent.Divider. The
// transcript's own original stays whole, and each part is copied to one of its session.
// From there that session is read like any whose transcript is gone.
type parts struct {
	ids   []string // in the order met, so that a parent precedes its subagents
	lines map[string][]byte
}

// give adds a line. Nil takes none.
func (p *parts) give(id, line string) {
	if p == nil || id == "" || line == "" || id != session.Excerpt(id, session.TitleLength) {
		return
	}
	if p.lines == nil {
		p.lines = map[string][]byte{}
	}
	if p.lines[id] == nil {
		p.ids = append(p.ids, id)
	}
	p.lines[id] = append(append(p.lines[id], line...), '\n')
}

// parse gives a line to the parser, unless it is another session's.
func (p *parsing) parse(line string) {
	if d, divides := p.parser.(agent.Divider); !divides || d.Divide(line, p.parts.give) {
		p.parser.Parse(line, &p.batch)
	}
}

// keepParts adds to the originals of other sessions what they lack of the parts of a transcript. That
// precedes the commit of its cursor, so a crash loses none. It returns the sessions that need reading.
func (ix *Index) keepParts(all *parts, transcript *originals.Header) (ids []string, err error) {
	for _, id := range all.ids {
		if id == transcript.Session || ix.store.WasDeleted(id) {
			continue
		}
		kept, err := ix.originals.Session(id)
		if err != nil {
			return nil, err
		}
		if len(kept.Originals) > 0 && !ix.tree.isPart(kept) { // a line cannot add to a session that has a file of its own
			continue
		}
		to, lines, err := lackingLines(kept, originals.Lines, all.lines[id])
		if err != nil {
			return nil, err
		}
		if to == nil {
			h := *transcript
			h.Begun = session.Now()
			to = kept.Begin(h)
		}
		if err := to.AppendLines(lines); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// isPart reports whether what is kept of a session was taken from another's transcript.
func (t *tree) isPart(kept *originals.Session) bool {
	for _, o := range kept.Originals {
		if l := t.logOf(&o.Header); l != nil && o.Kind == originals.Lines {
			_, divides := l.NewParser(o.Source(), kept.ID).(agent.Divider)
			return divides && l.Identify(o.Source(), "") != kept.ID
		}
	}
	return false
}
