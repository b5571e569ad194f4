package hosttest

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

type object = map[string]any

// agent shares no code with the host's side, so that it can catch its mistakes.
type agent struct {
	options
	deaf    atomic.Bool
	lastID  atomic.Int64
	answers sync.Map // a chan gjson.Result for each request of ours, by id
	cancels sync.Map // a chan struct{} for each running turn, by session
	chosen  sync.Map // each value that was set, by session and "model" or "mode"
	output  sync.Mutex
}

func newAgent(o options) *agent { return &agent{options: o} }

func (a *agent) serve() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		m := gjson.Parse(lines.Text())
		switch method := m.Get("method").Str; method {
		case "":
			if waiting, ok := a.answers.LoadAndDelete(m.Get("id").Int()); ok {
				waiting.(chan gjson.Result) <- m
			}
		case a.fail:
			exit("told to fail at " + method)
		case a.hang:
		default:
			a.handle(method, json.RawMessage(m.Get("id").Raw), m.Get("params"))
		}
		if a.deaf.Load() {
			linger()
		}
	}
}

func (a *agent) handle(method string, id json.RawMessage, params gjson.Result) {
	session := params.Get("sessionId").Str
	past, unknown := os.ReadFile(a.file(session))
	opened := a.offer()
	if session != "" && unknown != nil && len(id) > 0 {
		a.refuse(id, -32002, "Resource not found")
		return
	}
	if a.signedOut && method != "initialize" {
		a.refuse(id, -32000, "Authentication required")
		return
	}
	switch method {
	case "initialize":
		can := object{"resume": object{}, "fork": object{}, "close": object{}}
		if a.plain {
			clear(can)
		}
		a.answer(id, object{"protocolVersion": 1, "agentCapabilities": object{"loadSession": true, "sessionCapabilities": can}})
	case "session/new", "session/fork":
		session = cmp.Or(a.sameSessionID, uuid.NewString())
		a.keep(session, past)
		opened["sessionId"] = session
		a.answer(id, opened)
	case "session/load":
		if a.lateReplay {
			a.answer(id, opened)
		} else {
			defer a.answer(id, opened)
		}
		for update := range bytes.Lines(past) {
			a.update(session, update)
		}
	case "session/resume":
		a.answer(id, opened)
	case "session/set_config_option", "session/set_mode", "session/set_model":
		a.set(id, method, params)
	case "session/prompt":
		a.prompt(id, session, params.Get("prompt.0.text").Str)
	case "session/cancel", "session/close":
		if cancel, ok := a.cancels.LoadAndDelete(session); ok {
			close(cancel.(chan struct{}))
		}
		if len(id) > 0 {
			a.answer(id, object{})
		}
	default:
		a.refuse(id, -32601, "Method not found")
	}
}

func (a *agent) file(session string) string {
	return filepath.Join(a.state, filepath.Base(session)+".updates")
}

func (a *agent) keep(session string, updates []byte) {
	file, err := os.OpenFile(a.file(session), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		_, err = file.Write(updates)
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		exit(err)
	}
}

func (a *agent) print(text []byte) {
	a.output.Lock()
	defer a.output.Unlock()
	_, _ = os.Stdout.Write(text) // the host may have gone
}

func line(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		exit(err)
	}
	return append(text, '\n')
}

func (a *agent) send(m object) {
	m["jsonrpc"] = "2.0"
	a.print(line(m))
}

func (a *agent) answer(id json.RawMessage, result object) { a.send(object{"id": id, "result": result}) }

func (a *agent) refuse(id json.RawMessage, code int, message string) {
	a.send(object{"id": id, "error": object{"code": code, "message": message}})
}

func (a *agent) update(session string, update json.RawMessage) {
	a.send(object{"method": "session/update", "params": object{"sessionId": session, "update": update}})
}

// request returns the id of a request to the host, and where its answer will come.
func (a *agent) request(method string, params object) (int64, <-chan gjson.Result) {
	id, answer := a.lastID.Add(1), make(chan gjson.Result, 1)
	a.answers.Store(id, answer)
	a.send(object{"id": id, "method": method, "params": params})
	return id, answer
}
