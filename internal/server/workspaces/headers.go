package workspaces

// The headers whose names the SDK fixes.
const (
	clientHeader = "X-Qwen-Client-Id"
	epochHeader  = "X-Qwen-Event-Epoch"
	streamHeader = "X-Qwen-SSE-Stream-Id"
)
