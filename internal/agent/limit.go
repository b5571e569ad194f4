package agent

import (
	"strconv"
	"strings"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// longestLimit is more than any plan's period. A later reset is a misreading.
const longestLimit = 62 * 24 * time.Hour

var (
	epochReset = lazyregexp.New(`limit reached\|(\d{10})\b`)
	stampReset = lazyregexp.New(`(?i)(?:resets?|again) (?:at|on) (\d{4}-)?(\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.\d+)? ?(Z|UTC|[+-]\d\d:\d\d)`)
	clockReset = lazyregexp.New(`(?i)(?:resets?(?: at)?|again at) (?:([a-z]{3} \d{1,2})(?:st|nd|rd|th)?(?:,? \d{4})?(?:,| at)? )?` +
		`(\d{1,2})(:\d\d)? ?([ap]m)(?: \(([\w/+-]+)\))?`)
	delayReset = lazyregexp.New(`(?i)(?:(?:retry|again|resets?) (?:in|after) |retryDelay[\\": ]+)((?:[\d.]+ ?[a-z]+,? ?)+)`)
	delayPart  = lazyregexp.New(`([\d.]+) ?(ms|milli|[dhms])[a-z]*`)
	delayUnits = map[string]time.Duration{
		"ms": time.Millisecond, "milli": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
)

// ResetTime returns when a rate limit ends, going by the words of an error that
// was raised at the given time. It returns zero if they do not say.
func ResetTime(text string, at session.Time) session.Time {
	raised := time.UnixMilli(int64(at))
	var reset time.Time
	if m := epochReset.FindStringSubmatch(text); m != nil {
		seconds, _ := strconv.ParseInt(m[1], 10, 64)
		reset = time.Unix(seconds, 0)
	} else if m := stampReset.FindStringSubmatch(text); m != nil {
		reset = byStamp(m[1], m[2]+"T"+m[3]+strings.Replace(strings.ToUpper(m[4]), "UTC", "Z", 1), raised)
	} else if m := clockReset.FindStringSubmatch(text); m != nil {
		reset = byClock(m[1], m[2], m[3], m[4], m[5], raised)
	} else if m := delayReset.FindStringSubmatch(text); m != nil {
		reset = raised.Add(delay(m[1]))
	}
	return ResetAfter(session.TimeOf(reset), at)
}

// ResetAfter returns reset if it can be the end of a limit that was met at the
// given time, and zero otherwise.
func ResetAfter(reset, at session.Time) session.Time {
	if at == 0 || reset <= at || reset > at.Add(longestLimit) {
		return 0
	}
	return reset
}

// byStamp reads an RFC 3339 stamp whose year may be left out.
func byStamp(year, rest string, raised time.Time) time.Time {
	if year != "" {
		t, _ := time.Parse(time.RFC3339, year+rest)
		return t
	}
	t, err := time.Parse(time.RFC3339, raised.UTC().Format("2006-")+rest)
	if err == nil && t.Before(raised) {
		return t.AddDate(1, 0, 0)
	}
	return t
}

// byClock returns the next time that a clock shows this hour, on this day if one
// is named. An agent that names no zone writes in this machine's.
func byClock(day, hour, minutes, half, zone string, raised time.Time) time.Time {
	if minutes == "" {
		minutes = ":00"
	}
	clock, err := time.Parse("3:04pm", hour+minutes+strings.ToLower(half))
	if err == nil && zone != "" {
		var place *time.Location
		if place, err = time.LoadLocation(zone); err == nil {
			raised = raised.In(place)
		}
	}
	if err != nil {
		return time.Time{}
	}
	for ahead := range int(longestLimit / (24 * time.Hour)) {
		t := time.Date(raised.Year(), raised.Month(), raised.Day()+ahead, clock.Hour(), clock.Minute(), 0, 0, raised.Location())
		if day != "" && !strings.EqualFold(t.Format("Jan 2"), day) {
			continue
		}
		if end := t.Add(time.Minute); t.After(raised) {
			return t
		} else if end.After(raised) {
			return end // within this very minute
		}
	}
	return time.Time{}
}

// delay reads "1.5s", "2h3m" or "4 days 3 hours".
func delay(text string) (total time.Duration) {
	for _, m := range delayPart.FindAllStringSubmatch(strings.ToLower(text), 4) {
		n, _ := strconv.ParseFloat(m[1], 64)
		total += time.Duration(min(n*float64(delayUnits[m[2]]), float64(2*longestLimit)))
	}
	return total
}
