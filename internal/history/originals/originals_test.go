package originals

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func begin(t testing.TB) (Folder, *Original) {
	t.Helper()
	f := In(t.TempDir())
	s, err := f.Session("s")
	must(t, err)
	return f, s.Begin(Header{Kind: Lines, Root: "/home/dev/.agent", Name: "a/b.jsonl"})
}

// reopen returns a session's one original, as a new process would find it.
func reopen(t testing.TB, f Folder, id string) *Original {
	t.Helper()
	s, err := f.Session(id)
	must(t, err)
	if len(s.Originals) != 1 {
		t.Fatalf("%d originals, want 1", len(s.Originals))
	}
	return s.Originals[0]
}

func content(t testing.TB, o *Original) (text string, lost bool) {
	t.Helper()
	r, err := o.Open()
	must(t, err)
	defer r.Close()
	all, err := io.ReadAll(r.From(0))
	must(t, err)
	return string(all), r.Lost
}

// holds checks an original through our reader, and through a plain zstd decoder.
func holds(t testing.TB, o *Original, want string) {
	t.Helper()
	file, err := os.ReadFile(o.Path())
	must(t, err)
	decoder, err := zstd.NewReader(bytes.NewReader(file))
	must(t, err)
	defer decoder.Close()
	plain, err := io.ReadAll(decoder)
	must(t, err)
	if got, lost := content(t, o); got != want || lost || string(plain) != want || o.Checksum != Checksum(0, []byte(want)) {
		t.Fatalf("it holds %d bytes (lost: %v), and unpacks to %d; want %d", len(got), lost, len(plain), len(want))
	}
}

func lines(from, n int) string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, uint64(from)))
	for i := range n {
		fmt.Fprintf(&text, `{"type":"assistant","cwd":"/home/dev/src/shop","version":"2.1.0","n":%d,"text":"%x"}`+"\n", from+i, random.Uint32())
	}
	return text.String()
}

func TestALineAtATimePacksNearlyAsWellAsAllAtOnce(t *testing.T) {
	t.Parallel()
	f, o := begin(t)
	var written strings.Builder
	for i := range 600 {
		part := lines(4*i, 4)
		must(t, o.Append([]byte(part), uint32(i)))
		written.WriteString(part)
	}
	want := written.String()
	o = reopen(t, f, "s")
	holds(t, o, want)
	_, atOnce := begin(t)
	must(t, atOnce.Append([]byte(want), 0))
	if o.size > atOnce.size+2*repackAt || o.Edges != 599 {
		t.Errorf("%d bytes against %d, with the edges %d", o.size, atOnce.size, o.Edges)
	}
}

func TestAWriteTornAtAnyByteLosesOnlyItself(t *testing.T) {
	t.Parallel()
	f, o := begin(t)
	first, second := lines(0, 3), lines(3, 3)
	must(t, o.Append([]byte(first), 0))
	before := o.size
	must(t, o.Append([]byte(second), 0))
	file, err := os.ReadFile(o.Path())
	must(t, err)
	for cut := int(before); cut < len(file); cut++ {
		must(t, os.WriteFile(o.Path(), append(file[:cut:cut], make([]byte, cut%3*100)...), 0o600))
		o := reopen(t, f, "s")
		must(t, o.Append([]byte(second)[o.Length-int64(len(first)):], 0))
		holds(t, o, first+second)
	}
}

func TestDamageCostsOneFrameAndMovesNothing(t *testing.T) {
	t.Parallel()
	f, o := begin(t)
	want := lines(0, 12_000)
	must(t, o.Append([]byte(want), 0))
	file, err := os.ReadFile(o.Path())
	must(t, err)
	secondMark := bytes.LastIndex(file[:len(file)/2], []byte(markMagic))
	for name, at := range map[string]int{"a frame": secondMark + 500, "a mark": secondMark + 13} {
		damaged := bytes.Clone(file)
		damaged[at] ^= 0xff
		must(t, os.WriteFile(o.Path(), damaged, 0o600))
		got, lost := content(t, reopen(t, f, "s"))
		differing := 0
		for i := range min(len(got), len(want)) {
			if got[i] != want[i] {
				differing++
			}
		}
		if !lost || len(got) != len(want) || differing > frameSize {
			t.Errorf("%s: lost %v, %d of %d bytes, %d of them wrong", name, lost, len(got), len(want), differing)
		}
	}
	must(t, o.MarkDamaged())
	if !reopen(t, f, "s").Damaged {
		t.Error("the mark did not last")
	}
}

func TestAMoveKeepsTheContent(t *testing.T) {
	f, o := begin(t)
	must(t, o.Append([]byte("one\n"), 7))
	must(t, o.Move("/elsewhere", "c.jsonl"))
	must(t, o.Append([]byte("two\n"), 8))
	o = reopen(t, f, "s")
	holds(t, o, "one\ntwo\n")
	if o.Name != "c.jsonl" {
		t.Errorf("it is named %q", o.Name)
	}
}

func TestAnyIDStaysInTheFolderAndApartFromOthers(t *testing.T) {
	f := In(t.TempDir())
	ids := []string{"a", "A", "a.1", "../../a", "", strings.Repeat("é", 400), "a+0"}
	for _, id := range ids {
		s, err := f.Session(id)
		must(t, err)
		must(t, s.Begin(Header{Kind: Lines}).Append([]byte("of "+id), 0))
		must(t, s.Attach(Header{Name: "../out.txt"}, []byte("beside "+id)))
	}
	for i, id := range ids {
		holds(t, reopen(t, f, id), "of "+id)
		s, err := f.ByKey(KeyOf(id))
		must(t, err)
		attached, err := s.Attached("../out.txt")
		must(t, err)
		stamps, err := f.Stamps()
		must(t, err)
		if s.ID != id || string(attached) != "beside "+id || len(stamps) != len(ids)-i || stamps[KeyOf(id)] != s.Stamp() {
			t.Errorf("%q: found as %q with %q, among %d", id, s.ID, attached, len(stamps))
		}
		must(t, f.Remove(id))
		if _, err := s.Attached("../out.txt"); !os.IsNotExist(err) {
			t.Errorf("%q: its attachment stays: %v", id, err)
		}
	}
}

// FuzzFile reads any bytes as an original. That must end, and give as much as it says it holds.
func FuzzFile(f *testing.F) {
	_, o := begin(f)
	must(f, o.Append([]byte("one\n"), 0))
	must(f, o.Append([]byte("two\n"), 0))
	sound, err := os.ReadFile(o.Path())
	must(f, err)
	f.Add(sound)
	f.Add(append(sound[:o.begin:o.begin], appendMark(nil, mark{Content: Content{Length: 1 << 40}, packed: 1 << 31})...))
	f.Fuzz(func(t *testing.T, file []byte) {
		path := t.TempDir() + "/original"
		must(t, os.WriteFile(path, file, 0o600))
		r, err := open(path, 1)
		if err != nil {
			return
		}
		defer r.Close()
		const most = 4 * frameSize
		if n, err := io.Copy(io.Discard, io.LimitReader(r.From(0), most)); err == nil && n != min(r.Length, most) {
			t.Errorf("read %d of %d bytes", n, r.Length)
		}
	})
}
