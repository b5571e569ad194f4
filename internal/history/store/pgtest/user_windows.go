package pgtest

import "syscall"

// asNobody changes nothing, since Windows has no root.
func asNobody() *syscall.SysProcAttr { return nil }
