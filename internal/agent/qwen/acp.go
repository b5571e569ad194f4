package qwen

import "whowaits/internal/agent"

var asChild = agent.ACP{
	Command: []string{Name, "--acp"}, Install: "npm install -g @qwen-code/qwen-code",
	SignIn: `run "qwen" and type /auth`, Lasting: lastingOption,
	Extensions: map[agent.Extension]string{
		agent.Questions:   `[_meta].#(qwenInteractionKind=="user_question").qwenQuestions`,
		agent.BranchPoint: `_meta.qwen\.branchPoint`,
	},
}

func lastingOption(id, _ string) string {
	switch id {
	case "proceed_always":
		return "sets this session's mode"
	case "proceed_always_project":
		return "saved in this project's .qwen/settings.json"
	case "proceed_always_user":
		return "for every project; saved in your own Qwen Code settings.json"
	default:
		return ""
	}
}
