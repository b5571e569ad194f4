package export

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html"
	"strconv"
	"strings"

	"whowaits/internal/session"
)

//go:embed page.css
var styles string

// policy allows the page its own style sheet and nothing else.
func policy() string {
	sum := sha256.Sum256([]byte(styles))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; base-uri 'none'; form-action 'none'"
}

func (d *Document) writeHTML(out *output) {
	title := html.EscapeString(titleOf(&d.Session))
	out.put(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="`, policy(), `">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>`, title, "</title>\n<style>", styles, "</style>\n</head>\n<body>\n<header>\n<h1>", title, "</h1>\n")
	d.putFacts(out, &d.Session)
	if len(d.Subagents) > 0 {
		out.put("<details><summary><b>", session.Plural(len(d.Subagents), "subagent"), "</b></summary><div><p>", subagentsNote, "</p><ul>\n")
		for i := range d.Subagents {
			s := &d.Subagents[i].Session
			out.put("<li><code>", html.EscapeString(line(s.ID)), `</code> <a href="#`, subagentAnchor(i), `">`, html.EscapeString(titleOf(s)), "</a></li>\n")
		}
		out.put("</ul></div></details>\n")
	}
	out.put("</header>\n<main>\n")
	d.eachStep(out, func(s *step) { putHTMLStep(out, s, "m") })
	for i := range d.Subagents {
		c, anchor := &d.Subagents[i], subagentAnchor(i)
		out.put(`<section id="`, anchor, `">`, "\n<header>\n<h1>Subagent: ", html.EscapeString(titleOf(&c.Session)), "</h1>\n")
		d.putFacts(out, &c.Session)
		out.put("</header>\n")
		c.eachStep(out, func(s *step) { putHTMLStep(out, s, anchor+"-m") })
		out.put("</section>\n")
	}
	out.put("</main>\n<footer>", endNote, "</footer>\n</body>\n</html>\n")
}

func subagentAnchor(i int) string { return "s" + strconv.Itoa(i+1) }

func (d *Document) putFacts(out *output, s *session.Session) {
	out.put("<dl>\n")
	for _, f := range d.facts(s) {
		out.put("<dt>", f.name, "</dt><dd>", html.EscapeString(f.value), "</dd>\n")
	}
	out.put("</dl>\n")
}

// putHTMLStep gives each message an anchor, which is prefix and its id.
func putHTMLStep(out *output, s *step, prefix string) {
	if s.divider != "" {
		out.put(`<p class="divider">`, html.EscapeString(s.divider), "</p>\n")
	}
	if s.heading != "" {
		out.put("<h2>", s.heading, " <span>", stamp(s.At), "</span></h2>\n")
	}
	number := strconv.Itoa(s.ID)
	out.put(`<div class="step `, string(s.Kind), `" id="`, prefix, number, `">`)
	switch {
	case s.spoken():
		out.put(`<div class="prose">`, prose(body(s.Text)), "</div>")
	case s.Link.Target() != "":
		putLinked(out, s)
	default:
		putFolded(out, s, prefix)
	}
	out.put(`<a href="#`, prefix, number, `" aria-label="Link to message `, number, `">#</a></div>`, "\n")
}

// putLinked writes a notice that leads somewhere. Another session is not in the file, and so is only named.
func putLinked(out *output, s *step) {
	target := html.EscapeString(plain(s.Link.Target()))
	if s.Link.Target() == s.Link.Web() {
		target = `<a href="` + target + `">` + target + "</a>"
	}
	out.put(`<p class="linked"><b>`, html.EscapeString(s.label()), "</b> ", html.EscapeString(body(s.Text)), ": ", target, "</p>")
}

func putFolded(out *output, s *step, prefix string) {
	if s.failed() || s.Kind == session.APIError {
		out.put(`<details class="failed">`)
	} else {
		out.put("<details>")
	}
	out.put("<summary><b>", html.EscapeString(s.label()), "</b> ")
	if s.failed() {
		out.put("<strong>failed</strong> ")
	}
	out.put("<span>", html.EscapeString(line(s.preview())), "</span></summary>")
	switch s.Kind {
	case session.Thinking:
		out.put(`<div class="prose">`, prose(body(s.Text)), "</div>")
	case session.Call:
		if text, isDiff := s.input(); isDiff {
			putDiff(out, text)
		} else {
			out.put("<pre>", html.EscapeString(text), "</pre>")
		}
		if s.result != nil {
			text := cmp.Or(body(s.result.Text), "(no text)")
			out.put(`<pre class="output" id="`, prefix, strconv.Itoa(s.result.ID), `">`, html.EscapeString(text), "</pre>")
		}
	default:
		out.put("<pre>", html.EscapeString(body(s.Text)), "</pre>")
	}
	out.put("</details>")
}

func putDiff(out *output, diff string) {
	out.put("<pre>")
	inHunk := false // before the first, --- and +++ name the file
	for row := range strings.Lines(diff) {
		inHunk = inHunk || strings.HasPrefix(row, "@@") || strings.HasPrefix(row, "***")
		if tag := map[byte]string{'+': "ins", '-': "del"}[row[0]]; tag != "" && inHunk {
			out.put("<", tag, ">", html.EscapeString(row), "</", tag, ">")
		} else {
			out.put(html.EscapeString(row))
		}
	}
	out.put("</pre>")
}
