package store

import (
	"fmt"
	"testing"
)

func TestEveryPageSetsTheConnectedApart(t *testing.T) {
	s, all := filedStore(t, 60)
	connected, byClient := map[string]bool{"never stored": true}, map[string]int{}
	for i := 0; i < len(all); i += 3 {
		connected[all[i].ID] = true
		byClient[all[i].Client]++
	}
	for _, f := range append(everyLabel(3), ListFilter{Limit: 3, Query: "task 1"}) {
		f.Connected = connected
		got, want := map[bool][]string{}, map[bool][]string{}
		for i := range all {
			if id := all[i].ID; f.matches(&all[i]) {
				want[connected[id]] = append(want[connected[id]], id)
			}
		}
		for more := true; more; {
			page, err := s.List(t.Context(), f)
			must(t, err)
			equal(t, "the total", page.Total, len(want[false]))
			counted := map[string]int{}
			for _, c := range page.Clients {
				counted[c.Client] = c.Connected
			}
			equal(t, "the connected of each client", counted, byClient)
			for i := range page.Connected {
				got[true] = append(got[true], page.Connected[i].ID)
			}
			for i := range page.Sessions {
				got[false], f.Before = append(got[false], page.Sessions[i].ID), new(PositionOf(&page.Sessions[i]))
			}
			more = page.More
		}
		equal(t, fmt.Sprintf("%+v", f), got, want)
	}
}
