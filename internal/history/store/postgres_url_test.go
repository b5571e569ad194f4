package store

import (
	"strings"
	"testing"
)

func TestNoPartOfAPasswordIsTakenForAName(t *testing.T) {
	for url, good := range map[string]bool{
		"me:pa@hush@db.example/x": false, "me:12/hush@db.example/x": false, "me:pa/hush@db.example/x": false,
		"me:pa%40hush@db.example/x": true, "me@db.example/a%40b": true, "/x?host=/run/postgresql@16": true,
	} {
		if _, err := PostgresConfig("postgres://" + url); (err == nil) != good || err != nil && strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}
