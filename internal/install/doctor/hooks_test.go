package doctor

import (
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store"
	"whowaits/internal/install/setup"
	"whowaits/internal/session"
)

func TestHooksThatAProjectSwitchesOff(t *testing.T) {
	p := newPatient(t)
	hooks := p.Sources[0].Hooks
	hooks.OffSwitch, hooks.ProjectFiles = agent.Setting{Name: "off", Value: "true"}, []string{".acme/local.json", ".acme/settings.json"}
	change, err := setup.Install(p.Sources[0], p.Doctor.Env.Data)
	agenttest.Must(t, err)
	agenttest.Must(t, change.Apply())
	agenttest.Must(t, setup.CopyProgram(p.Doctor.Env.Data))
	p.Write("shop/.acme/settings.json", `{"off": true}`)
	expect := func(state string) Check {
		t.Helper()
		return p.expect(true, "Transcripts absent", "Socket unchecked", "Hooks "+state).Checks[2]
	}
	expect("ok")

	t.Chdir(p.Path("shop"))
	if check := expect("attention"); !strings.Contains(check.Detail, p.Path("shop/.acme/settings.json")) {
		t.Errorf("the file is not named: %+v", check)
	}

	t.Chdir(p.Dir)
	p.History, err = store.Open(t.Context(), p.Path("test.db"), session.Machine{ID: "m"})
	agenttest.Must(t, err)
	defer func() { agenttest.Must(t, p.History.Close()) }()
	update := store.Update{SessionID: "s", Batch: session.Batch{Details: session.Details{Client: "acme", Directory: p.Path("shop")}}}
	update.Batch.Add(session.Message{Kind: session.Prompt, Text: "go", At: session.Now()})
	_, err = p.History.Ingest(t.Context(), []store.Update{update})
	agenttest.Must(t, err)
	expect("attention")

	p.Write("shop/.acme/local.json", `{"off": false}`)
	expect("ok")
}
