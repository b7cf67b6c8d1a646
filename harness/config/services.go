package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
)

const (
	defaultServiceTimeout = time.Minute

	errServiceTaken ignoredError = "your own config file has a service of this name"
)

// addServices validates the services that the top layer declared and adds them, in the order written.
func (d *draft) addServices(entries []entry) error {
	l := d.top()
	done := map[string]bool{}
	for _, e := range entries {
		if !strings.HasPrefix(e.key, "services.") || done[e.name] {
			continue
		}
		done[e.name] = true
		service := *l.services.at(e.name)
		service.File = l.file
		service.Name, service.Timeout = e.name, cmp.Or(service.Timeout, defaultServiceTimeout)
		switch {
		case !validServerName().MatchString(e.name):
			return e.fail(errors.New("a service's name may hold only letters, digits, - and _"))
		case slices.ContainsFunc(d.Settings.Services, func(s settings.Service) bool { return s.Name == e.name }):
			d.ignore(l, "services."+e.name, errServiceTaken)
		case strings.TrimSpace(service.Command) == "" || strings.TrimSpace(service.Ready) == "":
			return e.fail(fmt.Errorf("service %s needs both command, which runs it, and ready, which passes only while it is up", e.name))
		default:
			d.Settings.Services = append(d.Settings.Services, service)
		}
	}
	return nil
}

// declaredServices refuses to find none, which is most likely the wrong file.
func declaredServices(in Input) ([]settings.Service, error) {
	files := newDraft(in, defaults())
	files.only = "services."
	if err := files.applyFiles(); err != nil {
		return nil, err
	}
	if len(files.Settings.Services) == 0 {
		return nil, errors.New("no config file declares a service; if the run began with --config FILE, give that again")
	}
	return files.Settings.Services, nil
}
