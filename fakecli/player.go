package fakecli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vigil/vigil/internal/text/match"
)

// RoleLine matches the line with which every prompt starts.
var RoleLine = match.Regexp(`(?m)^Role: (\w+)\. Round: (\d+)\.`)

func roleAndRound(prompt string) (string, int) {
	match := RoleLine().FindStringSubmatch(prompt)
	if match == nil {
		return "", 0
	}
	round, _ := strconv.Atoi(match[2])
	return match[1], round
}

// Check refuses a script that would otherwise play something other than it says.
func (s Script) Check() error {
	kinds := []FaultKind{RateLimit, Overloaded, UsageLimit, BadKey, NoCredit, UnknownModel, ContextOverflow, ServerError, Drop, Hang, Crash}
	for i, rule := range s.Rules {
		if rule.Fault != nil && !slices.Contains(kinds, rule.Fault.Kind) {
			return fmt.Errorf("rule %d: unknown fault %q; use one of %q", i, rule.Fault.Kind, kinds)
		}
		for j, step := range rule.Steps {
			if step.toolCalls() > 1 {
				return fmt.Errorf("rule %d, step %d: more than one tool call; give each its own step", i, j)
			}
		}
	}
	return nil
}

// Player picks rules and counts their uses.
type Player struct {
	Script
	mu   sync.Mutex
	uses map[int]int
}

// NewPlayer starts with no use of any rule counted in memory.
func NewPlayer(script Script) *Player { return &Player{Script: script, uses: map[int]int{}} }

// Pick returns the index of the first rule that matches and has a use left. It
// takes that use if usesUp says so.
func (p *Player) Pick(prompt string, usesUp func(Rule) bool) (int, error) {
	role, round := roleAndRound(prompt)
	for i, rule := range p.Rules {
		roundMatches := cmp.Or(rule.Role, role) == role && cmp.Or(rule.Round, round) == round
		textMatches := strings.Contains(prompt, rule.Contains) && (rule.Lacks == "" || !strings.Contains(prompt, rule.Lacks))
		filesMatch := (rule.IfFile == "" || p.exists(rule.IfFile)) && (rule.UnlessFile == "" || !p.exists(rule.UnlessFile))
		if !roundMatches || !textMatches || !filesMatch {
			continue
		}
		if left, err := p.Use(i, usesUp(rule)); left || err != nil {
			return i, err
		}
	}
	return -1, fmt.Errorf("no rule matches role %q, round %d, with the prompt %.200q", role, round, prompt)
}

// Use reports whether a rule has a use left, and takes it if spend is set.
func (p *Player) Use(rule int, spend bool) (bool, error) {
	times := p.Rules[rule].Times
	if times == 0 {
		return true, nil
	}
	if p.Dir == "" {
		p.mu.Lock()
		defer p.mu.Unlock()
		left := p.uses[rule] < times
		if left && spend {
			p.uses[rule]++
		}
		return left, nil
	}
	if err := os.MkdirAll(p.Dir, 0o700); err != nil {
		return false, err
	}
	// A use is a directory: only one process can make it, and no kill undoes it.
	for n := range times {
		token := filepath.Join(p.Dir, fmt.Sprintf("rule-%d-use-%d", rule, n))
		if !spend {
			if _, err := os.Stat(token); err != nil {
				return errors.Is(err, fs.ErrNotExist), nil
			}
		} else if err := os.Mkdir(token, 0o700); !errors.Is(err, fs.ErrExist) {
			return err == nil, err
		}
	}
	return false, nil
}

func (p *Player) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Workspace, path)
}

func (p *Player) exists(path string) bool {
	_, err := os.Stat(p.resolve(path))
	return err == nil
}
