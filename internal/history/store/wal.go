package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
)

const (
	logMagic        = 0x377f0682 // plus one if its sums are big-endian
	logHeaderSize   = 32
	frameHeaderSize = 24
)

// logDamaged reports whether the write-ahead log of the database at path holds a commit that lies
// beyond some damage. SQLite would drop that in silence. The torn end that a crash leaves is no damage.
func logDamaged(path string) (bool, error) {
	file, err := os.Open(path + "-wal")
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer file.Close()
	damaged, err := commitsAfterDamage(bufio.NewReaderSize(file, 256<<10))
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return damaged, err
}

// commitsAfterDamage checks each frame against the sum that the one before it states, so that it can go on past a bad one.
func commitsAfterDamage(log io.Reader) (bool, error) {
	header := make([]byte, logHeaderSize)
	if _, err := io.ReadFull(log, header); err != nil {
		return false, err
	}
	var order binary.ByteOrder = binary.LittleEndian
	if header[3]&1 == 1 {
		order = bigEndian
	}
	size, before := bigEndian.Uint32(header[8:]), statedSum(header[24:])
	if bigEndian.Uint32(header)&^1 != logMagic || size > 1<<16 || size%smallestPage != 0 || (logSum{}).over(header[:24], order) != before {
		_, err := io.ReadFull(log, header)
		return err == nil, err
	}
	frame := make([]byte, frameHeaderSize+size)
	for broken := false; ; before = statedSum(frame[16:]) {
		if _, err := io.ReadFull(log, frame); err != nil {
			return false, err
		}
		// A log is used again from its start, under another salt.
		if !bytes.Equal(frame[8:16], header[16:24]) || before.over(frame[:8], order).over(frame[frameHeaderSize:], order) != statedSum(frame[16:]) {
			broken = true
		} else if broken && bigEndian.Uint32(frame[4:]) != 0 { // it ends a commit
			return true, nil
		}
	}
}

// logSum is a log's running checksum.
type logSum [2]uint32

func statedSum(b []byte) logSum { return logSum{bigEndian.Uint32(b), bigEndian.Uint32(b[4:])} }

func (s logSum) over(data []byte, order binary.ByteOrder) logSum {
	for ; len(data) > 0; data = data[8:] {
		s[0] += order.Uint32(data) + s[1]
		s[1] += order.Uint32(data[4:]) + s[0]
	}
	return s
}
