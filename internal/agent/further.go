package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// Key tells a from the same agent in another folder. It is its name or, in a further folder, NAME=FOLDER.
func (a *Agent) Key() string {
	if a.Folder == "" {
		return a.Name
	}
	return a.Name + "=" + a.Folder
}

// Title is Key for people.
func (a *Agent) Title() string { return a.Label + a.InFolder() }

// InFolder returns the words that follow a name to say which further folder is meant, if one is.
func (a *Agent) InFolder() string {
	if a.Folder == "" {
		return ""
	}
	return " in " + a.Folder
}

// Away reports whether a's further folder is missing or, like a mount point that is not in use, empty.
func (a *Agent) Away() bool {
	if a.Folder == "" {
		return false
	}
	entries, _ := os.ReadDir(a.Folder) // one that cannot be read is of no more use
	return len(entries) == 0
}

// Locations returns the folders and databases that hold a's transcripts.
func (a *Agent) Locations() (paths []string) {
	for _, l := range a.Logs {
		if l.Identify != nil {
			paths = append(paths, l.Root)
		}
	}
	for _, d := range a.Databases {
		paths = append(paths, d.Path)
	}
	return paths
}

// Further describes an agent again, as it is when its first variable points it at folder.
func Further(describe func(Env) Agent, env Env, folder string) Agent {
	own := describe(env)
	a := describeAt(describe, env, own.Variables, filepath.Dir(folder))
	// The user may name the folder that lies in the variable's, such as a dot folder in a home.
	if in := a.Locations(); len(in) == 0 || !sys.Within(in[0], folder) {
		a = describeAt(describe, env, own.Variables, folder)
	}
	a.Folder, a.Dialogs = folder, nil // those go by its name
	if a.Home == own.Home {           // only the history moves, or nothing does
		a.Feeds, a.Hooks = nil, nil
	}
	if a.Hooks != nil && !sys.Within(a.Hooks.File, folder) {
		a.Hooks = nil
	}
	for i, feed := range a.Feeds {
		name := feed.Name() + a.InFolder()
		files, ok := feed.(*FolderFeed)
		if !ok {
			a.Feeds[i] = renamedFeed{feed, name}
			continue
		}
		for _, other := range own.Feeds {
			if other, ok := other.(*FolderFeed); ok && other.Label == files.Label {
				files.Read = withoutCopies(files.Read, other.Read)
			}
		}
		files.Label = name
	}
	return a
}

// describeAt sets the first of an agent's variables to value, and clears the others.
func describeAt(describe func(Env) Agent, env Env, variables []string, value string) Agent {
	getenv, values := env.Getenv, map[string]string{}
	var environ []string
	for i, name := range variables {
		if i == 0 {
			values[name] = value
		} else if getenv(name) == "" {
			continue
		}
		environ = append(environ, name+"="+values[name])
	}
	env.Getenv = func(name string) string {
		if slices.Contains(variables, name) {
			return values[name]
		}
		return getenv(name)
	}
	a := describe(env)
	a.Environ = environ
	return a
}

// withoutCopies leaves out the processes that have a status file in the agent's own folder too.
// A copy of that file would go on saying what they did when it was made.
func withoutCopies(read, readOwn func() ([]session.Observation, error)) func() ([]session.Observation, error) {
	return func() ([]session.Observation, error) {
		all, err := read()
		if len(all) == 0 {
			return all, err
		}
		own, _ := readOwn() // its own feed tells of a failure
		return slices.DeleteFunc(all, func(o session.Observation) bool {
			return slices.ContainsFunc(own, func(other session.Observation) bool { return other.PID == o.PID && other.Holder == o.Holder })
		}), err
	}
}

// renamedFeed is a feed under a name of its own, beside the same feed of another folder.
type renamedFeed struct {
	Feed
	name string
}

var errTakesNothing = errors.New("this source takes no answers, replies or stops")

// Name implements Feed.
func (f renamedFeed) Name() string { return f.name }

// Run implements Feed.
func (f renamedFeed) Run(ctx context.Context, sink session.Sink) {
	f.Feed.Run(ctx, renamingSink{sink, f})
}

// Answer implements session.Answerer.
func (f renamedFeed) Answer(ctx context.Context, o session.Observation, a session.Answer) error {
	if inner, ok := f.Feed.(session.Answerer); ok {
		return inner.Answer(ctx, o, a)
	}
	return errTakesNothing
}

// Reply implements session.Replier.
func (f renamedFeed) Reply(ctx context.Context, o session.Observation, text string) error {
	if inner, ok := f.Feed.(session.Replier); ok {
		return inner.Reply(ctx, o, text)
	}
	return errTakesNothing
}

// Stop implements session.Stopper.
func (f renamedFeed) Stop(ctx context.Context, o session.Observation) error {
	if inner, ok := f.Feed.(session.Stopper); ok {
		return inner.Stop(ctx, o)
	}
	return errTakesNothing
}

type renamingSink struct {
	to   session.Sink
	feed renamedFeed
}

// Rebuild implements session.Sink.
func (s renamingSink) Rebuild(_ string, all []session.Observation) {
	s.to.Rebuild(s.feed.name, s.rerouted(all))
}

// Update implements session.Sink.
func (s renamingSink) Update(_ string, all []session.Observation) {
	s.to.Update(s.feed.name, s.rerouted(all))
}

func (s renamingSink) rerouted(all []session.Observation) []session.Observation {
	all = slices.Clone(all)
	for i := range all {
		if all[i].Route == s.feed.Feed.Name() {
			all[i].Route = s.feed.name
		}
	}
	return all
}

// Add appends an agent in a further folder, less the transcripts that s has already: two
// accounts may share theirs by a link. A folder that s has is not added again.
func (s Set) Add(a Agent) Set {
	for _, other := range s.Where(func(other Agent) bool { return other.Name == a.Name }) {
		for _, path := range other.Locations() {
			a.Databases = slices.DeleteFunc(a.Databases, func(d Database) bool { return sameFile(d.Path, path) })
		}
		for _, l := range other.Logs {
			a.Logs = slices.DeleteFunc(a.Logs, func(added Log) bool { return sameFile(added.Root, l.Root) })
		}
		if len(a.Locations()) == 0 && sameFile(a.Home, other.Home) {
			return s
		}
	}
	return append(s, a)
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a) // what is missing is the same as nothing else
	second, _ := os.Stat(b)
	return a == b || os.SameFile(first, second)
}
