// Package config turns flags, VIGIL_* variables, the project's file and the
// user's file into settings, in that order of precedence. The project's file can
// choose, add and tighten, but never loosen. Every error is one line that names
// the source, the key and the fix.
package config

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// Input is everything that configuration depends on.
type Input struct {
	Overrides Overrides
	// File, from --config, replaces the user's file.
	File      string
	Workspace string
	// ProjectText, if set, is read in place of the project's file.
	ProjectText *string
	Env         map[string]string
	Registry    adapters.Registry
	// Now, in the local zone, anchors a deadline such as 07:00.
	Now time.Time
}

// Config is the result of Load. Its settings are not yet bound to the machine.
type Config struct {
	Settings settings.Settings
	Serve    Serve
	Forge    Forge
	Warnings []string
	// Files lists the files that were read.
	Files []string
	// CostChosen is set when a cost cap was given, or 0 for none.
	CostChosen bool
}

// Load works out the settings of a new run.
func Load(in Input) (Config, error) {
	d := newDraft(in, defaults())
	if err := d.applySources(); err != nil {
		return Config{}, err
	}
	if err := d.finish(); err != nil {
		return Config{}, err
	}
	return d.Config, nil
}

// LoadPolicy is Load without assigning agents to roles, so none need be installed.
func LoadPolicy(in Input) (s settings.Settings, warnings []string, err error) {
	d := newDraft(in, defaults())
	if err := d.applySources(); err != nil {
		return settings.Settings{}, nil, err
	}
	return d.Settings, d.Warnings, nil
}

func (d *draft) applySources() error {
	if err := d.applyFiles(); err != nil {
		return err
	}
	for _, entries := range [][]entry{variableEntries(d.in.Env), d.in.Overrides.entries} {
		if err := d.apply(&layer{}, entries); err != nil {
			return err
		}
	}
	return nil
}

// defaults is the configuration when no source says anything.
func defaults() Config {
	d := newDraft(Input{}, Config{})
	d.layers = []*layer{{}}
	for _, k := range keyTable {
		if k.initial == "" || strings.Contains(k.name, "*") {
			continue
		}
		if err := k.read.set(d, entry{value: k.initial}); err != nil {
			panic(k.name + ": " + err.Error())
		}
	}
	d.Settings.Roles = map[episode.Role]settings.Role{
		episode.Manager:  {Timeout: 20 * time.Minute},
		episode.Executor: {Timeout: 90 * time.Minute},
		episode.Auditor:  {Timeout: 45 * time.Minute},
		episode.Reporter: {Timeout: 10 * time.Minute},
	}
	return d.Config
}

func (d *draft) applyFiles() error {
	user := d.in.File
	if user == "" {
		// With no home directory there is no user file, and none is needed.
		user, _ = UserFile(d.in.Env)
	}
	if user != "" {
		named := cmp.Or(d.in.File, d.in.Env["VIGIL_CONFIG"]) != ""
		if err := d.applyFile(&layer{file: user}, named); err != nil {
			return err
		}
	}
	project := ProjectFile(d.in.Workspace)
	if d.in.Workspace == "" || sameFile(user, project) {
		return nil
	}
	return d.applyFile(&layer{file: project, untrusted: true}, false)
}

func (d *draft) applyFile(l *layer, required bool) error {
	text, err := readFile(l.file, l.untrusted)
	if l.untrusted && d.in.ProjectText != nil {
		text = *d.in.ProjectText
	} else if err != nil {
		if isAbsent(err) && !required {
			return nil
		}
		return fileError(l.file, err)
	}
	entries, err := fileEntries(l.file, text)
	if err != nil {
		return err
	}
	d.Files = append(d.Files, l.file)
	return d.apply(l, slices.DeleteFunc(entries, func(e entry) bool { return !strings.HasPrefix(e.key, d.only) }))
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
