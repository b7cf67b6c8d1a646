package fakecli

import (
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

var roleLine = match.Regexp(`(?m)^Role: (\w+)\. Round: (\d+)\.`)

func roleAndRound(prompt string) (string, int) {
	match := roleLine().FindStringSubmatch(prompt)
	if match == nil {
		return "", 0
	}
	round, _ := strconv.Atoi(match[2])
	return match[1], round
}

// check refuses a script that would otherwise play something other than it says.
func (s Script) check() error {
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

// player picks rules and counts their uses.
type player struct {
	Script
	mu   sync.Mutex
	uses map[int]int
}

func newPlayer(script Script) *player { return &player{Script: script, uses: map[int]int{}} }

// pick returns the index of the first rule that matches and has a use left. It
// takes that use if spends says so.
func (p *player) pick(prompt string, spends func(Rule) bool) (int, error) {
	role, round := roleAndRound(prompt)
	for i, rule := range p.Rules {
		if rule.Role != "" && rule.Role != role || rule.Round != 0 && rule.Round != round ||
			!strings.Contains(prompt, rule.Contains) || rule.Lacks != "" && strings.Contains(prompt, rule.Lacks) ||
			rule.IfFile != "" && !p.exists(rule.IfFile) || rule.UnlessFile != "" && p.exists(rule.UnlessFile) {
			continue
		}
		if left, err := p.use(i, spends(rule)); left || err != nil {
			return i, err
		}
	}
	return -1, fmt.Errorf("no rule matches role %q, round %d, with the prompt %.200q", role, round, prompt)
}

// use reports whether a rule has a use left, and takes it if spend is set.
func (p *player) use(rule int, spend bool) (bool, error) {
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

func (p *player) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Workspace, path)
}

func (p *player) exists(path string) bool {
	_, err := os.Stat(p.resolve(path))
	return err == nil
}
