package config

import (
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

const aPrice = "[[prices]]\nmodel = 'm'\n"

func TestPricesAreRead(t *testing.T) {
	s, _, err := resolve(t, aPrice+"input = 3\noutput = '15'\nCache-Read = 0.30\ncache_write_1h = 0\n"+
		aPrice+"from = 2026-03-01\nabove = 200_000\ncache_write = 1_000.5\n", nil)
	agenttest.Must(t, err)
	agenttest.Equal(t, "prices", s.Prices, []Price{
		{Model: "m", USD: [5]*float64{new(3.0), new(15.0), new(0.3), nil, new(0.0)}},
		{Model: "m", USD: [5]*float64{3: new(1000.5)}, From: 1772323200000, Above: 200_000},
	})
}

func TestABadPriceNamesItsLineAndTheFix(t *testing.T) {
	for file, want := range map[string]string{
		"[prices.m]\ninput = 1":         "line 1: prices has the wrong form; write each as [[prices]]",
		"prices = ['m']":                "line 1: a price has no model",
		"[[price]]\nmodel = 'm'":        "did you mean prices?",
		"input = 3":                     "input must stand below a [[prices]] line",
		"[[prices]]\ninput = 1":         "line 1: a price has no model",
		"[[prices]]\nmodel = 4":         "line 2: model is 4; set it to the model's name, in quotes",
		aPrice:                          "line 1: m is given no price",
		aPrice + "ouput = 1":            `line 3: unknown setting "ouput" in [[prices]]; did you mean output?`,
		aPrice + "input_mtok = 1":       "did you mean input?",
		aPrice + "exclude = ['/x']":     "line 3: exclude must stand above the first table",
		aPrice + "input = 1\nInput = 2": "line 4: the price has input twice",
		aPrice + "input = '$3'":         `line 3: input is "$3"; set it to the dollars for a million tokens`,
		aPrice + "input = '0,25'":       `input is "0,25"`,
		aPrice + "input = -1":           "input is -1",
		aPrice + "input = nan":          "input is nan",
		aPrice + "input = inf":          "input is inf",
		aPrice + "input = 3e-06":        "input is 3e-06; set it to the dollars for a million tokens",
		aPrice + "input = [1]":          "input has the wrong form",
		aPrice + "from = '01/02/2026'":  "set it to a date, such as 2026-03-01",
		aPrice + "above = 150000":       "one of the sizes that the history tells apart: 32000 100000",
		aPrice + "input = 1\n[[prices]]\nmodel = 'M'\noutput = 1": "line 4: M has two prices",
	} {
		s, faults, err := resolve(t, file, nil)
		if said := strings.Join(faults, "\n"); err == nil || !strings.Contains(said, "config.toml, line ") || !strings.Contains(said, want) {
			t.Errorf("%q: got %s, want %q", file, said, want)
		}
		if len(s.Prices) >= max(strings.Count(file, "[[prices]]"), 1) {
			t.Errorf("%q: a price at fault was taken: %+v", file, s.Prices)
		}
	}
}
