package config

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMisspeltVariables(t *testing.T) {
	faults, unknown := New().CheckVariables([]string{
		"PATH", "WHOWAITS_EXCLUDE", "WHOWAITS_TOKEN", "WHOWAITS_HOSTED", "WHOWAITS_CONFIG",
		"WHOWAITS_EXCLUDES", "WHOWAITS_EXCLUDE_DIRS", "WHOWAITS_RETENTION_DAY", "WHOWAITS_TOKNE",
		"WHOWAITS_BIN", "WHOWAITS_PORT", "WHOWAITS_TEST_OWN_MOUNTS", "WHOWAITS_DB_PASSWORD",
	})
	want := [][]string{{
		"unknown variable WHOWAITS_EXCLUDES; did you mean WHOWAITS_EXCLUDE?",
		"unknown variable WHOWAITS_EXCLUDE_DIRS; did you mean WHOWAITS_EXCLUDE?",
		"unknown variable WHOWAITS_RETENTION_DAY; did you mean WHOWAITS_RETENTION_DAYS?",
		"unknown variable WHOWAITS_TOKNE; did you mean WHOWAITS_TOKEN?",
	}, {
		"ignoring the unknown variable WHOWAITS_BIN",
		"ignoring the unknown variable WHOWAITS_PORT",
		"ignoring the unknown variable WHOWAITS_TEST_OWN_MOUNTS",
		"ignoring the unknown variable WHOWAITS_DB_PASSWORD; did you mean WHOWAITS_DB?",
	}}
	if diff := cmp.Diff(want, [][]string{faults, unknown}); diff != "" {
		t.Error(diff)
	}
}
