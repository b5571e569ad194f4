// Package pgtest runs a real PostgreSQL on loopback, for tests and benchmarks.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrMissing says that PostgreSQL is not installed, and how to install it.
var ErrMissing = errors.New("PostgreSQL is missing: install it, such as with apt install postgresql")

// Password is that of every URL, so that a test can look for it where it must not be.
const Password = "wombat-secret"

// Server is a cluster in a folder of its own.
type Server struct {
	bin, dir  string
	port      int
	settings  []string
	running   *exec.Cmd
	databases atomic.Int64
}

// New makes a cluster and starts it. Each setting is NAME=VALUE.
func New(ctx context.Context, settings ...string) (s *Server, err error) {
	s = &Server{settings: settings}
	if s.bin, err = programs(); err != nil {
		return nil, err
	}
	if s.port, err = freePort(ctx); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "whowaits-pg"); err != nil {
		return nil, err
	}
	if err := s.create(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func programs() (string, error) {
	if runtime.GOOS == "windows" { // Kill needs a signal
		return "", fmt.Errorf("%w, on a Unix system", ErrMissing)
	}
	if path, err := exec.LookPath("initdb"); err == nil {
		path, err = filepath.EvalSymlinks(path)
		return filepath.Dir(path), err
	}
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(debian) == 0 {
		return "", ErrMissing
	}
	return filepath.Dir(debian[len(debian)-1]), nil
}

func freePort(ctx context.Context) (int, error) {
	l, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return l.Addr().(*net.TCPAddr).Port, l.Close()
}

const nobody = 65534 // PostgreSQL refuses to run as root

func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.bin, program), args...)
	cmd.Dir, cmd.Env = s.dir, []string{"PGDATA=" + s.dir}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = asNobody()
	}
	return cmd
}

func (s *Server) create(ctx context.Context) error {
	if os.Geteuid() == 0 {
		if err := os.Chown(s.dir, nobody, nobody); err != nil {
			return err
		}
	}
	// As on a user's server, text is not ordered by its bytes unless we ask.
	if out, err := s.command(ctx, "initdb", "--no-sync", "--auth=trust", "--username=whowaits", "--encoding=UTF8",
		"--locale=C", "--locale-provider=icu", "--icu-locale=en").CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	return s.Start(ctx)
}

// Start returns once the server takes connections, on the same port each time.
func (s *Server) Start(ctx context.Context) error {
	args := []string{"-h", "127.0.0.1", "-p", fmt.Sprint(s.port), "-k", "", "-F"}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	cmd := s.command(context.WithoutCancel(ctx), "postgres", args...)
	if err := cmd.Start(); err != nil {
		return err
	}
	s.running = cmd
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		err := s.exec(ctx, `SELECT 1`)
		if err == nil || ctx.Err() != nil {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Kill ends the server at once, with no checkpoint, so that Start has to recover.
func (s *Server) Kill() {
	if s.running != nil {
		_ = s.running.Process.Signal(syscall.SIGQUIT)
		_ = s.running.Wait()
		s.running = nil
	}
}

// Close ends the server and removes its files.
func (s *Server) Close() error {
	s.Kill()
	return os.RemoveAll(s.dir)
}

// NewDatabase returns the URL of an empty database.
func (s *Server) NewDatabase(ctx context.Context) (string, error) {
	name := fmt.Sprint("test", s.databases.Add(1))
	return s.url(name), s.exec(ctx, `CREATE DATABASE `+name)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://whowaits:%s@127.0.0.1:%d/%s?sslmode=disable", Password, s.port, database)
}

func (s *Server) exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
