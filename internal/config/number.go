package config

import (
	"errors"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"whowaits/internal/session/lazyregexp"
)

// whole is a number in decimal digits. Unlike pflag's, it never reads 030 as 24.
type whole int

func wholeVar(f *pflag.FlagSet, n *int, name string, value int, usage string) {
	*n = value
	f.Var((*whole)(n), name, usage)
}

func (w *whole) Type() string   { return "int" }
func (w *whole) String() string { return strconv.Itoa(int(*w)) }

func (w *whole) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err == nil {
		*w = whole(n)
	}
	return err
}

// duration is a length of time, and the text that gave it.
type duration struct {
	value *time.Duration
	text  string
}

// grouped finds a number such as 1.500, which is 1500 to half the world.
var grouped = lazyregexp.New(`(^|[^\d.])[1-9]\d{0,2}\.\d{3}\D`)

func durationVar(f *pflag.FlagSet, d *time.Duration, name string, value time.Duration, usage string) {
	*d = value
	text := "0" // which help leaves out
	if value != 0 {
		text = value.String()
	}
	f.Var(&duration{d, text}, name, usage)
}

func (d *duration) Type() string   { return "duration" }
func (d *duration) String() string { return d.text }

func (d *duration) Set(text string) error {
	if grouped.MatchString(text) {
		return errors.New("the dot may be a decimal point or group thousands")
	}
	value, err := time.ParseDuration(text)
	if err == nil {
		*d.value, d.text = value, text
	}
	return err
}
