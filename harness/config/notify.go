package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
)

const defaultLongWait = 10 * time.Minute

var (
	targetKinds = []settings.TargetKind{settings.WebhookTarget, settings.NtfyTarget, settings.SlackTarget, settings.CommandTarget}
	occasions   = []settings.Occasion{settings.OnGate, settings.OnWait, settings.OnEnd}
)

// Address is the secret half of a notification target. No error ever shows it.
type Address struct{ URL, Token string }

func addTargets(d *draft, e entry) error {
	tables, err := tablesIn(e.value, e.label)
	if err != nil {
		return err
	}
	for i, table := range tables {
		target, written, err := readTarget(table)
		if err == nil && written != (Address{}) {
			target.File, err = rereadableFile(d.top().file)
		}
		if err != nil {
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
		d.Settings.Notify.Targets, d.addresses = append(d.Settings.Notify.Targets, target), append(d.addresses, written)
	}
	return nil
}

func readTarget(table map[string]any) (settings.Target, Address, error) {
	target, written := settings.Target{On: occasions, LongWait: defaultLongWait}, Address{}
	err := readers{
		"kind":      into(&target.Kind, func(v any) (settings.TargetKind, error) { return oneOf(v, targetKinds) }),
		"on":        into(&target.On, listOf(func(v any) (settings.Occasion, error) { return oneOf(v, occasions) })),
		"long_wait": into(&target.LongWait, duration),
		"command":   into(&target.Command, targetCommand),
		"url":       into(&written.URL, webAddress),
		"url_env":   into(&target.URLEnv, secretVariable),
		"token":     into(&written.Token, secretToken),
		"token_env": into(&target.TokenEnv, secretVariable),
	}.read(table)
	switch isCommand := target.Kind == settings.CommandTarget; {
	case err != nil:
	case target.Kind == "":
		err = errors.New(`has no kind; add kind = "webhook", "ntfy", "slack" or "command"`)
	case isCommand != (target.Command != ""), isCommand && written.URL+written.Token+target.URLEnv+target.TokenEnv != "":
		err = errors.New(`kind = "command" needs a command and takes no url or token, and no other kind takes a command`)
	case !isCommand && (written.URL == "") == (target.URLEnv == ""):
		err = errors.New("needs either url or url_env; give one of them")
	case written.Token != "" && target.TokenEnv != "":
		err = errors.New("has both token and token_env; keep one")
	}
	if parsed, bad := url.Parse(written.URL); bad == nil && written.URL != "" {
		target.Host = fmt.Sprintf("%.8x", sha256.Sum256([]byte(parsed.Scheme+"://"+parsed.Host)))
	}
	return target, written, err
}

func rereadableFile(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if info, statErr := os.Stat(resolved); errors.Join(err, statErr) != nil || !info.Mode().IsRegular() {
		return "", errors.New("a url or token is read again when it is needed, which takes a regular file; use url_env and token_env")
	}
	return filepath.Abs(path)
}

func targetCommand(v any) (string, error) {
	command, err := storable(v)
	return strings.TrimSpace(command), err
}

func secretToken(v any) (string, error) {
	s, _ := v.(string)
	s = strings.TrimSpace(s)
	if s == "" || strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("cannot be sent in a header; use printable ASCII with no spaces")
	}
	return s, nil
}

// secretVariable does not repeat a bad value, which may be the secret itself.
func secretVariable(v any) (string, error) {
	name, err := variableName(v)
	if err != nil {
		return "", errors.New(`is not a variable's name; write it like "NTFY_URL"`)
	}
	return name, nil
}

// FindAddress looks up the secrets of a run's target, which is number n of its list, from 0.
func FindAddress(target settings.Target, n int, env map[string]string) (address Address, err error) {
	if target.File != "" {
		d := newDraft(Input{Env: env}, defaults())
		d.only = notifyKey
		if err := d.applyFile(&layer{file: target.File}, true); err != nil {
			return Address{}, err
		}
		now := d.Settings.Notify.Targets
		if n >= len(now) || now[n].Kind != target.Kind || now[n].Host != target.Host || now[n].URLEnv != target.URLEnv {
			return Address{}, fmt.Errorf("%s no longer has this target in its place and on its host; put it back, or leave it to new runs", target.File)
		}
		address = d.addresses[n]
	}
	var errs [2]error
	if target.URLEnv != "" {
		address.URL, errs[0] = fromVariable(env, target.URLEnv, webAddress)
	}
	if target.TokenEnv != "" {
		address.Token, errs[1] = fromVariable(env, target.TokenEnv, secretToken)
	}
	return address, cmp.Or(errs[:]...)
}

func fromVariable(env map[string]string, name string, parse func(any) (string, error)) (string, error) {
	if env[name] == "" {
		return "", fmt.Errorf("%s is not set; export it where the run starts, which for a queued run is vigil serve", name)
	}
	value, err := parse(env[name])
	if err != nil {
		return "", fmt.Errorf("%s %w", name, err)
	}
	return value, nil
}
