//go:build unix

// Bench measures the built binary on a generated history, and prints each figure
// beside its target. docs/performance.md explains the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"whowaits/e2e/harness"
)

// A bench holds what the measurements of one part share.
type bench struct {
	root   string // the repository
	bin    string
	corpus string // a generated home, which is only read
	truth  harness.Truth
	home   string // the daemon's home: links to the corpus, and our status files
	data   string
	idle   time.Duration // how long an idle daemon is watched
	report report
}

// A part is measured in a folder of its own, and prints a table of its own.
type part struct {
	name    string
	measure func(*bench, context.Context) error
}

func main() {
	corpus := flag.String("home", "", "a `folder` that gen-history.py wrote, for the part large (default: one cached under .tools)")
	many := flag.Int("many", 100_000, "how many small sessions the parts scale and shared store")
	idle := flag.Duration("idle", 20*time.Second, "how long to watch the idle daemon")
	bare := flag.String("bare", "", "be the bare handler that live state is compared with, and answer with this `text`")
	flag.Parse()
	var err error
	if *bare != "" {
		err = serveBare([]byte(*bare))
	} else {
		err = run(flag.Args(), *idle, []part{
			{"small", func(b *bench, ctx context.Context) error { return b.history(ctx, "", 1_000) }},
			{"large", func(b *bench, ctx context.Context) error { return b.history(ctx, *corpus, 10_000) }},
			{"workspaces", (*bench).workspaces},
			{"scale", func(b *bench, ctx context.Context) error { return b.scale(ctx, *many) }},
			{"shared", func(b *bench, ctx context.Context) error { return b.shared(ctx, *many) }},
			{"growth", (*bench).growth},
			{"fleet", (*bench).fleet},
			{"network", (*bench).network},
			{"folders", (*bench).folders},
			{"changes", (*bench).longSession},
			{"cost", (*bench).cost},
			{"inbox", (*bench).inbox},
			{"crowded", (*bench).crowded},
		})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// run measures the parts that are named, or all if none is.
func run(names []string, idle time.Duration, parts []part) error {
	var known []string
	for _, p := range parts {
		known = append(known, p.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%q is not one of the parts %v", name, known)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Printf("%s/%s with %d cores\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, p := range parts {
		if len(names) > 0 && !slices.Contains(names, p.name) {
			continue
		}
		if err := p.run(ctx, idle); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}

func (p part) run(ctx context.Context, idle time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Minute)
	defer cancel()
	root, err := harness.Root(ctx)
	if err != nil {
		return err
	}
	// Beside the repository, since the system's temporary folder may be in memory.
	tools := filepath.Join(root, ".tools")
	if err := os.MkdirAll(tools, 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(tools, "bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	b := &bench{root: root, idle: idle, home: filepath.Join(scratch, "home"), data: filepath.Join(scratch, "data")}
	if b.bin, err = harness.Binary(ctx, scratch); err != nil {
		return err
	}
	fmt.Printf("\n%s\n\n", p.name)
	defer b.report.print(os.Stdout)
	return p.measure(b, ctx)
}
