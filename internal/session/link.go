package session

import (
	"net/url"
	"strings"
)

// WebLink returns a link to an address, or nil unless that is a whole http or https one.
func WebLink(address string) *Link {
	if link := (&Link{URL: address}); link.Web() != "" {
		return link
	}
	return nil
}

// Web returns the page that l, which may be nil, leads to, or "". A stored link may come from
// anywhere, so the address must be http or https, with nothing that could end it in markup.
func (l *Link) Web() string {
	unsafe := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("<>\"`\\", r) }
	if l == nil || len(l.URL) > pathLength || strings.ContainsFunc(l.URL, unsafe) {
		return ""
	}
	if u, err := url.Parse(l.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return l.URL
}

// Target says in plain text where l, which may be nil, leads: to an address, to "session ID", or "".
func (l *Link) Target() string {
	if l != nil && l.SessionID != "" {
		return "session " + Excerpt(l.SessionID, TitleLength)
	}
	return l.Web()
}
