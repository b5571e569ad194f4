package store

import "encoding/binary"

// A page is one page of an SQLite file, as sqlite.org/fileformat.html describes it.
type page []byte

// The kinds of b-tree page. Every other page in use begins with a page's number, and so
// with a smaller byte, in any file under 256 GiB.
const (
	indexInterior = 2
	tableInterior = 5
	indexLeaf     = 10
	tableLeaf     = 13
)

var bigEndian = binary.BigEndian

func (p page) uint16(at int) int { return int(bigEndian.Uint16(p[at:])) }

// headerSize returns zero unless p is a b-tree page.
func (p page) headerSize() int {
	switch p[0] {
	case indexLeaf, tableLeaf:
		return 8
	case indexInterior, tableInterior:
		return 12
	}
	return 0
}

// cells returns what lies from the start of each cell on, or false if p is no sound b-tree page.
func (p page) cells() (cells [][]byte, sound bool) {
	header, content := p.headerSize(), p.uint16(5)
	end := header + 2*p.uint16(3)
	if header == 0 || end > content || content > len(p) {
		return nil, false
	}
	for at := header; at < end; at += 2 {
		if p.uint16(at) < content || p.uint16(at) > len(p)-4 {
			return nil, false
		}
		cells = append(cells, p[p.uint16(at):])
	}
	return cells, true
}

// unused returns the parts of a sound b-tree page, with so many cells, that hold nothing.
func (p page) unused(cells int) [][]byte {
	low := p.uint16(5)
	parts := [][]byte{p[p.headerSize()+2*cells : low]}
	for at := p.uint16(1); at != 0; at = p.uint16(at) {
		if at < low || at > len(p)-4 || p.uint16(at+2) < 4 || at+p.uint16(at+2) > len(p) {
			return nil
		}
		low = at + p.uint16(at+2)
		parts = append(parts, p[at+4:low])
	}
	return parts
}

// overflow returns the first page of what one of p's cells keeps elsewhere, and how many bytes that is.
func (p page) overflow(cell []byte) (first uint32, size int) {
	most, least := (len(p)-12)*64/255-23, (len(p)-12)*32/255-23
	switch p[0] {
	case tableInterior:
		return 0, 0
	case indexInterior:
		cell = cell[4:]
	}
	payload, cell := cutVarint(cell)
	if p[0] == tableLeaf {
		most = len(p) - 35
		_, cell = cutVarint(cell)
	}
	if payload <= int64(most) || payload >= 1<<31 {
		return 0, 0
	}
	local := least + (int(payload)-least)%(len(p)-4)
	if local > most {
		local = least
	}
	if len(cell) < local+4 {
		return 0, 0
	}
	return bigEndian.Uint32(cell[local:]), int(payload) - local
}

// cutVarint reads one of SQLite's numbers.
func cutVarint(data []byte) (n int64, rest []byte) {
	for i, b := range data {
		if i == 8 {
			return n<<8 | int64(b), data[9:]
		}
		n = n<<7 | int64(b&0x7f)
		if b < 0x80 {
			return n, data[i+1:]
		}
	}
	return 0, nil
}
