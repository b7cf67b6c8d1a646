package script

import (
	"regexp"
	"strings"
)

// cursor is the unread part of a PowerShell or cmd text.
type cursor struct{ rest string }

func (c *cursor) at(characters string) bool {
	return c.rest != "" && strings.IndexByte(characters, c.rest[0]) >= 0
}

func (c *cursor) take(prefix string) (found bool) {
	c.rest, found = strings.CutPrefix(c.rest, prefix)
	return found
}

// next takes one byte, if there is one.
func (c *cursor) next() string {
	taken := c.rest[:min(1, len(c.rest))]
	c.rest = c.rest[len(taken):]
	return taken
}

// match takes what an anchored pattern matches, and returns it with its groups.
func (c *cursor) match(pattern *regexp.Regexp) []string {
	const window = 256
	groups := pattern.FindStringSubmatch(c.rest[:min(window, len(c.rest))])
	if groups != nil {
		c.rest = c.rest[len(groups[0]):]
	}
	return groups
}

func (c *cursor) skip(characters string) { c.rest = strings.TrimLeft(c.rest, characters) }

func (c *cursor) skipLine() {
	if end := strings.IndexAny(c.rest, "\r\n"); end >= 0 {
		c.rest = c.rest[end:]
	} else {
		c.rest = ""
	}
}
