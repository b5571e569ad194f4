//go:build !linux

package store

func trimSQLite() {}
