package api

import (
	"encoding/json"
	"io"
	"strconv"

	"whowaits/internal/history/export"
	"whowaits/internal/server/wire"
)

// Usage is written by hand and with no control characters, so that the CLI can pass it on as it
// comes. For 10,000 sessions, encoding/json at both ends takes longer than all the rest.

// writeRows writes head, the rows and tail in large pieces. Only a reader who has left can fail it.
func writeRows(w io.Writer, head string, rows []wire.UsageRow, tail string, appendRow func([]byte, *wire.UsageRow) []byte) {
	const piece = 64 << 10
	data := append(make([]byte, 0, 2*piece), head...)
	for i := range rows {
		data = appendRow(data, &rows[i])
		if len(data) >= piece {
			_, _ = w.Write(data)
			data = data[:0]
		}
	}
	_, _ = w.Write(append(data, tail...))
}

// writeUsageJSON writes a line for each row.
func writeUsageJSON(w io.Writer, usage *wire.Usage) {
	sums, _ := json.Marshal(struct { //nolint:errchkjson // the sums are finite
		Rest  *wire.UsageRest `json:"rest,omitempty"`
		Total wire.Used       `json:"total"`
	}{usage.Rest, usage.Total})
	opening := "\n{"
	writeRows(w, `{"by":"`+usage.By+`","rows":[`, usage.Rows, "],\n"+string(sums[1:])+"\n", func(data []byte, r *wire.UsageRow) []byte {
		text := func(name, value string) {
			if value != "" {
				data = export.AppendJSON(append(data, name...), value)
			}
		}
		count := func(name string, n int64) { data = strconv.AppendInt(append(data, name...), n, 10) }
		data = export.AppendJSON(append(append(data, opening...), `"key":`...), r.Key)
		opening = ",\n{"
		text(`,"title":`, r.Title)
		text(`,"client":`, r.Client)
		text(`,"project":`, r.Project)
		count(`,"tokens":{"input":`, r.Tokens.Input)
		count(`,"output":`, r.Tokens.Output)
		count(`,"cache_read":`, r.Tokens.CacheRead)
		count(`,"cache_write":`, r.Tokens.CacheWrite)
		data = append(data, '}')
		if r.CostUSD != nil {
			data = strconv.AppendFloat(append(data, `,"cost_usd":`...), *r.CostUSD, 'f', -1, 64)
		}
		if r.UnpricedTokens != 0 {
			count(`,"unpriced_tokens":`, r.UnpricedTokens)
		}
		return append(data, '}')
	})
}

// writeUsageCSV leaves an unknown cost empty. It has no total, which a spreadsheet would add to its own.
func writeUsageCSV(w io.Writer, usage *wire.Usage) {
	head, byTime, bySession := usage.By, periodLayouts[usage.By] != "", usage.By == "session"
	if bySession {
		head += ",title,client,project"
	}
	writeRows(w, head+",input,output,cache_read,cache_write,unpriced_tokens,cost_usd\n", usage.Rows, "", func(data []byte, r *wire.UsageRow) []byte {
		if byTime {
			data = append(data, r.Key...)
		} else {
			data = export.AppendCell(data, r.Key)
		}
		if bySession {
			for _, text := range [...]string{r.Title, r.Client, r.Project} {
				data = export.AppendCell(append(data, ','), text)
			}
		}
		for _, n := range [...]int64{r.Tokens.Input, r.Tokens.Output, r.Tokens.CacheRead, r.Tokens.CacheWrite, r.UnpricedTokens} {
			data = strconv.AppendInt(append(data, ','), n, 10)
		}
		data = append(data, ',')
		if r.CostUSD != nil {
			data = strconv.AppendFloat(data, *r.CostUSD, 'f', -1, 64)
		}
		return append(data, '\n')
	})
}
