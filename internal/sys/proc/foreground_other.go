//go:build !linux && !darwin

package proc

func jobOf(int) (job, bool) { return job{}, false }
