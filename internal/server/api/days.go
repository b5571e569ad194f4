package api

import (
	"net/http"
	"time"
	_ "time/tzdata" // a viewer's zone must be known on any system
)

// Days holds the parameters that choose a range of days in the viewer's calendar.
type Days struct {
	From string `query:"from" doc:"The first day, as 2026-03-01"`
	To   string `query:"to" doc:"The last day"`
	Zone string `query:"tz" doc:"The time zone of the days, such as Europe/Berlin; by default the daemon's"`
}

// span returns when the first day begins and when the last one ends. Either is
// zero if that day was not given.
func (d *Days) span() (since, until time.Time, zone *time.Location, err error) {
	zone = time.Local
	if d.Zone != "" {
		zone, err = time.LoadLocation(d.Zone)
		if err != nil {
			return since, until, nil, newError(http.StatusBadRequest, "invalid_zone", "tz must name a time zone, such as Europe/Berlin")
		}
	}
	since, err = dayStart("from", d.From, 0, zone)
	if err != nil {
		return since, until, nil, err
	}
	until, err = dayStart("to", d.To, 1, zone)
	return since, until, zone, err
}

// dayStart returns when the day begins that comes so many days after date.
func dayStart(name, date string, after int, zone *time.Location) (time.Time, error) {
	if date == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return time.Time{}, newError(http.StatusBadRequest, "invalid_date", name+" must be a date, such as 2026-03-01")
	}
	start := time.Date(day.Year(), day.Month(), day.Day()+after, 0, 0, 0, 0, zone)
	if start.Hour() > 12 { // the clocks skipped midnight, and we landed on the day before
		_, start = start.ZoneBounds()
	}
	return start, nil
}
