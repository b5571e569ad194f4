package server

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"

	"whowaits/internal/server/router"
)

// pages are the dashboard's own addresses, all answered by index.html.
var pages = []string{"/{$}", "/activity", "/history", "/search", "/insights", "/sources", "/new", "/settings", "/sessions/{id}", "/sessions/{id}/changes", "/sessions/{id}/screen"}

// contentTypes override the system's table, which may lack these or have them
// wrong: a browser refuses a script or a service worker of another type.
var contentTypes = map[string]string{
	".js":          "text/javascript; charset=utf-8",
	".css":         "text/css; charset=utf-8",
	".svg":         "image/svg+xml",
	".webmanifest": "application/manifest+json",
}

func registerStatic(mux *router.Mux, files fs.FS) error {
	// The quick zstd that gzhttp prefers would make the first load a tenth larger.
	compress, err := gzhttp.NewWrapper(gzhttp.EnableZstd(false), gzhttp.MinSize(200), gzhttp.CompressionLevel(gzip.BestCompression))
	if err != nil {
		return err
	}
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		digest := sha256.Sum256(content)
		etag := fmt.Sprintf(`W/"%x"`, digest[:12])
		handler := compress(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "no-cache")
			w.Header().Set("ETag", etag)
			if contentType := contentTypes[path.Ext(name)]; contentType != "" {
				w.Header().Set("Content-Type", contentType)
			}
			content, _ := fs.ReadFile(files, name) // as it was read above; keeping it would be a second copy
			http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
		}))
		paths := []string{"/" + name}
		if name == "index.html" {
			paths = pages
		}
		for _, at := range paths {
			mux.HandleFunc("GET "+at, handler)
		}
		return nil
	})
}
