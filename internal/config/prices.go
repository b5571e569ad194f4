package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"whowaits/internal/session"
)

// Price is one of the file's [[prices]] tables.
type Price struct {
	Model string
	// USD is for a million tokens of each of priceKinds. Nil is no price.
	USD   [5]*float64
	From  session.Time // when it begins to apply, if not 0
	Above int64        // the size that a request must exceed, if not 0
}

var (
	priceKinds = []string{"input", "output", "cache-read", "cache-write", "cache-write-1h"}
	priceKeys  = slices.Concat(priceKinds, []string{"model", "from", "above"})
)

const priceForm = `write each as [[prices]] with model = "name", input = 3 and output = 15`

// readPrices takes the file's [[prices]] tables.
func (s *Settings) readPrices(e entry) { s.readTables(e, priceForm, s.readPrice) }

// readPrice takes a table whole, or not at all.
func (s *Settings) readPrice(item entry) {
	var p Price
	seen, faults := map[string]bool{}, len(s.faults)
	for _, e := range item.members() {
		switch name := e.name(); {
		case !slices.Contains(priceKeys, name):
			s.unknown(e, "[[prices]]", priceKeys...)
		case seen[name]:
			s.faultAt(e, "", "the price has %s twice; remove one", keyOf(name))
		default:
			if err := p.set(e); err != nil {
				s.faultAt(e, "", "%s %s; set it to %w", e.key, e.described(), err)
			}
		}
		seen[e.name()] = true
	}
	same := func(q Price) bool {
		return strings.EqualFold(q.Model, p.Model) && q.From == p.From && q.Above == p.Above
	}
	switch {
	case len(s.faults) > faults:
	case p.Model == "":
		s.faultAt(item, "", "a price has no model; %s", priceForm)
	case p.USD == [5]*float64{}:
		s.faultAt(item, "", "%s is given no price; %s", p.Model, priceForm)
	case slices.ContainsFunc(s.Prices, same):
		s.faultAt(item, "", "%s has two prices; remove one, or tell them apart with from or above", p.Model)
	default:
		s.Prices = append(s.Prices, p)
	}
}

// set takes one of priceKeys. Its error says what that key expects.
func (p *Price) set(e entry) error {
	text := e.written()
	switch name := e.name(); name {
	case "model":
		if _, isString := e.value.(string); !isString || text == "" {
			return errors.New("the model's name, in quotes")
		}
		p.Model = text
	case "from":
		day, err := time.Parse(time.DateOnly, text)
		if err != nil {
			return errors.New("a date, such as 2026-03-01")
		}
		p.From = session.Time(day.UnixMilli())
	case "above":
		p.Above, _ = strconv.ParseInt(text, 10, 64)
		if !slices.Contains(session.SizeEdges[:], p.Above) {
			return fmt.Errorf("one of the sizes that the history tells apart: %s", strings.Trim(fmt.Sprint(session.SizeEdges), "[]"))
		}
	default:
		// Below the least, it is probably the price of one token, as some price lists give it.
		const least, most = 0.001, 10_000
		usd, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
		if plausible := usd == 0 || usd >= least && usd <= most; err != nil || !plausible {
			return fmt.Errorf("the dollars for a million tokens, such as 3 or 0.25: 0, or from %v to %v", least, most)
		}
		p.USD[slices.Index(priceKinds, name)] = &usd
	}
	return nil
}
