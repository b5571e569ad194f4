package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"whowaits/internal/session"
)

// Match is a session that a search found, with the text that it found there.
type Match struct {
	session.Session
	Text string
}

// SearchTitles returns up to limit of a folder's sessions, the newest first, whose
// name or first prompt holds text in any case. It leaves out archived ones. Its cost
// grows with the folder.
func (s *Store) SearchTitles(ctx context.Context, dir, text string, limit int) ([]Match, error) {
	text = strings.ToLower(text)
	matching := (&FolderList{Directory: dir}).conditions()
	return get(ctx, s, "search the sessions in "+dir, func(t *tx) (matches []Match, err error) {
		var s session.Session
		err = t.each(`SELECT id, last_seen, user_name, name, title, first_prompt FROM sessions`+matching.where(), matching.args,
			[]any{&s.ID, (*int64)(&s.LastSeen), &s.UserName, &s.Name, &s.Title, &s.FirstPrompt}, func() error {
				for _, candidate := range []string{s.FirstPrompt, s.GivenName()} {
					if strings.Contains(strings.ToLower(candidate), text) {
						matches = append(matches, Match{s, candidate})
						break
					}
				}
				return nil
			})
		if err != nil {
			return nil, err
		}
		slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(b.LastSeen, a.LastSeen), cmp.Compare(a.ID, b.ID)) })
		matches = matches[:min(len(matches), limit)]
		for i := range matches {
			r, err := t.row(matches[i].ID)
			if err != nil {
				return nil, err
			}
			matches[i].Session = r.Session
		}
		return matches, nil
	})
}
