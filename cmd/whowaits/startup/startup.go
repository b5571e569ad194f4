// Package startup keeps the garbage collector off while the program starts. Initialising our packages
// allocates just enough to set it going, which would add a sixth to the time of a status line or a hook.
//
// Go initialises packages in the order of their paths, so this one comes before all under internal.
package startup

import "runtime/debug"

var percent = debug.SetGCPercent(-1)

// Done turns the collector back on.
func Done() { debug.SetGCPercent(percent) }
