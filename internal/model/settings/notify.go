package settings

import "time"

// Notify is who is told when a run needs its operator.
type Notify struct {
	Targets []Target `json:"targets,omitempty"`
	// PublicURL is where the dashboard is reached from elsewhere.
	PublicURL string `json:"public_url,omitempty"`
}

// TargetKind is the protocol of a target.
type TargetKind string

// The kinds of target.
const (
	WebhookTarget TargetKind = "webhook"
	NtfyTarget    TargetKind = "ntfy"
	SlackTarget   TargetKind = "slack"
	CommandTarget TargetKind = "command"
)

// Occasion is a reason to notify.
type Occasion string

// The occasions.
const (
	OnGate Occasion = "gate"
	OnWait Occasion = "wait"
	OnEnd  Occasion = "end"
)

// Target is one receiver. Its URL and token are secrets, so this only says how to find them.
type Target struct {
	Kind     TargetKind    `json:"kind"`
	On       []Occasion    `json:"on"`
	LongWait time.Duration `json:"long_wait_ns"`
	Command  string        `json:"command,omitempty"`
	URLEnv   string        `json:"url_env,omitempty"`
	TokenEnv string        `json:"token_env,omitempty"`
	// File is the config file that has the URL or the token written in it.
	File string `json:"file,omitempty"`
	// Host is a digest of that URL's host, so that a change to the file cannot send notices elsewhere.
	Host string `json:"host,omitempty"`
}

// Files lists the files that hold the targets' secrets.
func (n Notify) Files() []string {
	var files []string
	for _, target := range n.Targets {
		if target.File != "" {
			files = append(files, target.File)
		}
	}
	return files
}
