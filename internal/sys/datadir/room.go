package datadir

import (
	"crypto/rand"
	"fmt"
	"math"
	"os"

	"github.com/shirou/gopsutil/v4/disk"
)

const (
	// margin is the free space that the history leaves to others.
	margin = 8 << 20
	// reserveSize is the space that a file holds for when the disk is full. It is less
	// than margin, so that the history does not take it once it is given up.
	reserveSize = 1 << 20
	reserveName = "reserve"
)

// Free returns how many bytes the folder's disk has free. Where the system cannot tell, a write will.
func (d Dir) Free() int64 {
	usage, err := disk.Usage(string(d))
	if err != nil || usage.Total == 0 {
		return math.MaxInt64
	}
	return int64(min(usage.Free, math.MaxInt64))
}

// Full returns an error if the folder's disk has too little room for the history to grow.
func (d Dir) Full() error {
	if d.Free() >= margin {
		return nil
	}
	return fmt.Errorf("the disk of %s is full: it has less than %d MiB free", d, margin>>20)
}

// Room returns what Full does. It also deletes the reserve file while the disk is full, and
// otherwise makes sure that it exists.
func (d Dir) Room() error {
	if err := d.Full(); err != nil {
		d.FreeReserve()
		return err
	}
	if !exists(d.file(reserveName)) {
		filler := make([]byte, reserveSize)
		_, _ = rand.Read(filler) // random, so that a file system cannot compress it
		if os.WriteFile(d.file(reserveName), filler, 0o600) != nil {
			d.FreeReserve()
		}
	}
	return nil
}

// FreeReserve makes a little room on a full disk, for the small files of hooks, answers
// and a daemon's start.
func (d Dir) FreeReserve() { _ = os.Remove(d.file(reserveName)) }
