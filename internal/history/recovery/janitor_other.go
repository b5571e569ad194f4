//go:build !unix

package recovery

// startJanitor does nothing here, so what a kill leaves waits for removeStrayDrafts.
func startJanitor(string) (dismiss func()) { return func() {} }
