//go:build !unix

package window

import "errors"

func setInput(string, string) error { return errors.ErrUnsupported }
