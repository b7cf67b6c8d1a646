package mask

import "github.com/vigil/vigil/internal/text/match"

// Each pattern's first group is what leads up to the secret, and stays.
var shapes = match.Regexp(`(\b)(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}|sk-[\w-]{20,}|xox[a-z]-[\w-]{10,}|npm_\w{30,}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)` +
	`|(-----BEGIN [A-Z ]*PRIVATE KEY-----)[^-]+` +
	`|((?i:authorization:\s*(?:bearer|basic|token)\s+))[^\s"'*]+` +
	`|(://[^/\s:@]+:)[^/\s@*]+(@)` +
	`|(\b[A-Z0-9_]*(?:TOKEN|SECRET|PASSWORD|API_KEY|ACCESS_KEY|PRIVATE_KEY)(?:=|: )["']?)[^\s"'*$]{8,}`)

// Shapes hides what looks like a credential, in a text that may hold some which vigil does not know.
func Shapes(text string) string { return shapes().ReplaceAllString(text, "$1$2$3$4$6***$5") }
