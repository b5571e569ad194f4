package doctor

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/history/ingest"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
	"whowaits/internal/sys"
)

// writeTime is how long after a prompt an agent may take to begin its transcript, and we to find it.
const writeTime = 30 * time.Second

// checkDrift returns a check for each sign that an agent writes what we cannot read.
func (d Doctor) checkDrift(ctx context.Context, a agent.Agent, newest ingest.Newest, program string) (checks []Check) {
	sample := newest.Sample(ctx, a, d.excludes)
	if sample.Drifts() {
		fix := "upgrade whowaits, or report this if it is the newest. The originals are kept, and will be read after an upgrade"
		if !d.watching() {
			fix += `; only "whowaits serve" copies them`
		}
		checks = append(checks, Check{
			Name: "Format", State: Attention, Fix: fix,
			Detail: fmt.Sprintf("%s writes records that this whowaits does not know: %d of its newest %d, so conversations and totals may lack parts",
				withVersion(a.Label, sample.Version, installedVersion(program), ""), sample.Unknown, sample.Records),
		})
	}
	if missing := d.untranscribed(ctx, a); len(missing) > 0 {
		checks = append(checks, Check{
			Name: "No transcript", State: Attention,
			Detail: fmt.Sprintf("%s has run a turn in %s of which no transcript was found, such as %s",
				withVersion(a.Label, "", installedVersion(program), sample.Version), session.Plural(len(missing), "session"), missing[0].ID),
			Fix: "if it was started with another folder, add that to agent_folders. Else, unless it was told to save nothing, upgrade whowaits. " +
				"The originals that we have are kept, and what it has written will be read after an upgrade, if it is still there",
		})
	}
	return checks
}

func (d Doctor) excludes(directory string) bool {
	if d.History != nil {
		return d.History.Excludes(directory)
	}
	return slices.ContainsFunc(d.Env.Excluded, func(folder string) bool { return sys.Within(directory, folder) })
}

// untranscribed returns a's sessions on this machine that should have a transcript, and have none.
func (d Doctor) untranscribed(ctx context.Context, a agent.Agent) (rows []*live.Row) {
	if d.Live == nil || a.Folder != "" || len(a.Locations()) == 0 {
		return nil
	}
	view := d.Live()
	if view.Progress.Done < view.Progress.Total || view.Progress.DiskFull {
		return nil
	}
	for _, row := range view.Rows {
		if row.Client != a.Name || row.Stored > 0 || !wasPrompted(row) || d.excludes(row.Directory) {
			continue
		}
		// A session that was deleted, or is kept out, has a transcript that is not read.
		if cursor, err := d.History.Cursor(ctx, row.ID); err == nil && cursor.Path == "" && !cursor.Deleted {
			rows = append(rows, row)
		}
	}
	return rows
}

// wasPrompted reports whether an agent's own session has had a turn for a while. Until
// its first, most agents write no transcript.
func wasPrompted(row *live.Row) bool {
	if row.Remote || row.Placeholder || row.Source == session.SourceHost || row.Source == session.SourceMCP {
		return false
	}
	began := max(row.Since, row.ConnectedAt)
	says := session.Observation{Status: row.Status, Reason: row.Reason}
	if row.Watermark != 0 {
		began = row.Watermark
	} else if !says.Running() && row.Status != session.Done {
		return false
	}
	return session.Now().Sub(began) > writeTime
}

// withVersion names an agent with the version that wrote the records in question, or else the best sign of it.
func withVersion(label, recorded, installed, earlier string) string {
	switch {
	case recorded != "":
		return label + " " + session.Excerpt(recorded, session.TitleLength)
	case installed != "":
		return label + " (" + installed + " is on PATH)"
	case earlier != "":
		return label + " (" + session.Excerpt(earlier, session.TitleLength) + " in its last transcript)"
	default:
		return label + " (version not known)"
	}
}

var versionNumber = lazyregexp.New(`^\d+\.\d+\.\d+[\w.+-]{0,40}$`)

// installedVersion goes by the npm package that holds a program, or by a version in its path, as
// other installers have it. It does not run the program, which might write to the agent's folder.
func installedVersion(program string) string {
	path, err := filepath.EvalSymlinks(program)
	if program == "" || err != nil {
		return ""
	}
	for range 3 {
		if name := filepath.Base(path); versionNumber.MatchString(name) {
			return name
		}
		path = filepath.Dir(path)
		manifest, _ := agent.ReadFile(filepath.Join(path, "package.json"), agent.MaxStateFile) // most folders have none
		if version := gjson.GetBytes(manifest, "version").Str; versionNumber.MatchString(version) && gjson.GetBytes(manifest, "bin").Exists() {
			return version
		}
	}
	return ""
}
