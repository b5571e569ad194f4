package store

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
)

const fileHeaderSize = 100

// OpenDamaged is OpenSource for a file that may be missing, or have lost its first page. Then it
// reads a copy, made at spare, with the first page of model: a sound database of the same kind.
func OpenDamaged(ctx context.Context, path, spare string, model Querier) (*Source, error) {
	if info, err := os.Stat(path); err == nil && info.Size() >= smallestPage {
		s, err := OpenSource(ctx, path)
		if err != nil {
			return nil, err
		}
		var tables int
		if whole, err := s.scan(`SELECT COUNT(*) FROM sqlite_schema`, nil, []any{&tables}, func() error { return nil }); err == nil && whole && tables > 0 {
			return s, nil
		} else if err := errors.Join(err, s.Close()); err != nil {
			return nil, err
		}
	}
	var first []byte
	if err := model.QueryRowContext(ctx, `SELECT data FROM sqlite_dbpage WHERE pgno = 1`).Scan(&first); err != nil {
		return nil, err
	}
	if err := errors.Join(copyReadable(path, spare), copyReadable(path+"-wal", spare+"-wal")); err != nil {
		return nil, err
	}
	if err := graft(spare, first); err != nil {
		return nil, err
	}
	s, err := OpenSource(ctx, spare)
	if err == nil {
		s.copy = spare
	}
	return s, err
}

// copyReadable copies a file, which may be missing, with zeros for what the disk cannot read.
func copyReadable(from, to string) error {
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	in, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	block := make([]byte, pageSize)
	for at := int64(0); err == nil && at < info.Size(); at += pageSize {
		n, _ := in.ReadAt(block, at)
		clear(block[n:])
		_, err = out.Write(block[:min(pageSize, info.Size()-at)])
	}
	return err
}

// graft puts another database's first page on the file at path.
func graft(path string, first page) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	clear(first[28:40]) // the file's size, and its free pages
	if first[fileHeaderSize] == tableInterior {
		var leaves map[int64]uint32
		leaves, err = schemaLeaves(bufio.NewReader(file), len(first))
		if err == nil {
			pointAt(first, leaves)
		}
	}
	if err == nil {
		_, err = file.WriteAt(first, 0)
	}
	return errors.Join(err, file.Close())
}

// schemaLeaves finds the pages that hold entries of the schema, by the last rowid on each.
func schemaLeaves(file io.Reader, size int) (map[int64]uint32, error) {
	leaves, p := map[int64]uint32{}, make(page, size)
	for n := uint32(1); ; n++ {
		if _, err := io.ReadFull(file, p); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return leaves, nil
		} else if err != nil {
			return nil, err
		}
		if rowid, found := p.lastSchemaEntry(); found {
			leaves[rowid] = n
		}
	}
}

// lastSchemaEntry returns the rowid of p's last cell, if that is an entry of the schema.
func (p page) lastSchemaEntry() (rowid int64, found bool) {
	cells, _ := p.cells()
	if p[0] != tableLeaf || len(cells) == 0 {
		return 0, false
	}
	_, rest := cutVarint(cells[len(cells)-1])
	rowid, record := cutVarint(rest)
	const fiveLetters = 23 // the type of its first column
	if len(record) < 10 || record[0] < 6 || record[0] > 9 || record[1] != fiveLetters || rowid < 1 || rowid >= 1<<14 {
		return 0, false
	}
	values := record[record[0]:]
	return rowid, bytes.HasPrefix(values, []byte("table")) || bytes.HasPrefix(values, []byte("index"))
}

// pointAt makes a first page the root of a schema that has these leaves.
func pointAt(first page, leaves map[int64]uint32) {
	root, content := first[fileHeaderSize:], len(first)
	clear(root)
	rowids := slices.Sorted(maps.Keys(leaves))
	rowids = rowids[:min(len(rowids), 64)]
	root[0] = tableLeaf
	for i, rowid := range rowids {
		root[0] = tableInterior
		bigEndian.PutUint32(root[8:], leaves[rowid])
		if i < len(rowids)-1 {
			content -= 6
			copy(first[content:], append(bigEndian.AppendUint32(nil, leaves[rowid]), 0x80|byte(rowid>>7), byte(rowid&0x7f)))
			bigEndian.PutUint16(root[12+2*i:], uint16(content))
			bigEndian.PutUint16(root[3:], uint16(i+1))
		}
	}
	bigEndian.PutUint16(root[5:], uint16(content))
}
