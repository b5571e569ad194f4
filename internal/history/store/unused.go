package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// zeroBatch is how many pages one transaction looks at.
const zeroBatch = 256

// zeroUnused overwrites every byte of an SQLite file that holds nothing. secure_delete clears
// a row as it is deleted, but not the copies that were left where it lay earlier, and format 1
// did without it. VACUUM would do too, but stops all writes meanwhile, and needs room for two copies.
func (s *Store) zeroUnused(ctx context.Context) error {
	z := zeroing{}
	// Pages that format 1 has left unclean may have been moved past the first pass.
	for pass := 0; pass == 0 || pass == 1 && z.foundWhole; pass++ {
		for z.next, z.pages = 2, 2; z.next <= z.pages; {
			if err := errors.Join(s.writeIfRoom(ctx, z.some), ctx.Err()); err != nil {
				return err
			}
		}
	}
	return nil
}

// zeroing is the state of zeroUnused.
type zeroing struct {
	next, pages uint32
	read        int  // pages, in this transaction
	foundWhole  bool // a free or an overflow page had to be cleared
}

func (z *zeroing) some(t *tx) error {
	if _, err := t.one(`PRAGMA page_count`, nil, &z.pages); err != nil {
		return err
	}
	free, err := z.freePages(t)
	for z.read = 0; z.read < zeroBatch && z.next <= z.pages && err == nil; z.next++ {
		var p page
		p, err = z.page(t, z.next)
		if err != nil {
			break
		}
		if used, isFree := free[z.next]; isFree {
			z.clearEnd(t, z.next, p, used)
		} else {
			err = z.clearTree(t, z.next, p)
		}
	}
	return err
}

func (z *zeroing) page(t *tx, n uint32) (page, error) {
	var data []byte
	z.read++
	found, err := t.one(`SELECT data FROM sqlite_dbpage WHERE pgno = ?`, []any{n}, &data)
	if err == nil && !found {
		err = fmt.Errorf("%w: it has no page %d", errDamagedFile, n)
	}
	return data, err
}

// freePages returns how many bytes are in use of each free page among the next few.
func (z *zeroing) freePages(t *tx) (map[uint32]int, error) {
	first, err := z.page(t, 1)
	if err != nil {
		return nil, err
	}
	free, left := map[uint32]int{}, int64(bigEndian.Uint32(first[36:]))
	for n := bigEndian.Uint32(first[32:]); n != 0; {
		trunk, err := z.page(t, n)
		if err != nil {
			return nil, err
		}
		leaves := int64(bigEndian.Uint32(trunk[4:]))
		left -= leaves + 1
		if left < 0 || 8+4*leaves > int64(len(trunk)) {
			return nil, fmt.Errorf("%w: its list of free pages makes no sense", errDamagedFile)
		}
		free[n] = int(8 + 4*leaves)
		for number := range slices.Chunk(trunk[8:free[n]], 4) {
			if leaf := bigEndian.Uint32(number); z.next <= leaf && leaf < z.next+zeroBatch {
				free[leaf] = 0
			}
		}
		n = bigEndian.Uint32(trunk)
	}
	return free, nil
}

// clearTree clears a b-tree page, and the ends of its cells' overflow pages. It leaves any other page alone.
func (z *zeroing) clearTree(t *tx, n uint32, p page) error {
	cells, sound := p.cells()
	if !sound {
		return nil
	}
	for _, cell := range cells {
		if first, size := p.overflow(cell); size%(len(p)-4) != 0 {
			if err := z.clearOverflow(t, first, size); err != nil {
				return err
			}
		}
	}
	t.clearParts(n, p, p.unused(len(cells))...)
	return nil
}

func (z *zeroing) clearOverflow(t *tx, n uint32, size int) error {
	for {
		p, err := z.page(t, n)
		if err != nil {
			return err
		}
		next, last := bigEndian.Uint32(p), size <= len(p)-4
		if last != (next == 0) {
			return fmt.Errorf("%w: page %d is not the part of a row that it should be", errDamagedFile, n)
		}
		if last {
			z.clearEnd(t, n, p, 4+size)
			return nil
		}
		n, size = next, size-(len(p)-4)
	}
}

func (z *zeroing) clearEnd(t *tx, n uint32, p page, used int) {
	changed := t.clearParts(n, p, p[used:])
	z.foundWhole = z.foundWhole || changed
}

// clearParts zeroes parts of page n, and writes it if that has changed it.
func (t *tx) clearParts(n uint32, p page, parts ...[]byte) (changed bool) {
	for _, part := range parts {
		changed = changed || slices.ContainsFunc(part, func(b byte) bool { return b != 0 })
		clear(part)
	}
	if changed {
		t.exec(`UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`, []byte(p), n)
	}
	return changed
}
