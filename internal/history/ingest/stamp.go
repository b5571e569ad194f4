package ingest

import (
	"io/fs"

	"whowaits/internal/history/store"
)

func stampOf(info fs.FileInfo) store.Stamp {
	const mix = 1_000_003
	changed, inode := inodeChange(info)
	return store.Stamp{Size: info.Size(), Changed: (info.ModTime().UnixNano()*mix+changed)*mix + inode}
}
