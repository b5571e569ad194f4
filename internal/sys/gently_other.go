//go:build !linux

package sys

func lowerPriority() {}
