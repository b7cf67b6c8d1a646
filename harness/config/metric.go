package config

import (
	"cmp"
	"strings"

	"github.com/vigil/vigil/internal/model/settings"
)

type option = settings.Option

var metricKeys = []key{
	{name: "run.minimize", flag: "minimize CMD",
		about: "a shell command whose last number the run is to bring down. Only steps that do so are kept",
		read:  metricCommand(false)},
	{name: "run.maximize", flag: "maximize CMD",
		about: "the same, for a number to bring up",
		read:  metricCommand(true)},
	{name: "run.target", flag: "target N", unset: "none",
		about: "the number at which the run completes; with none, it goes on until it stops gaining",
		read:  anySource(target, func(d *draft, _ string) **float64 { return &d.Settings.Metric.Target })},
}

func metricCommand(maximize bool) reader {
	return custom[string](maySet, func(d *draft, e entry) error {
		command, err := storable(e.value)
		if err := cmp.Or(err, fitsShell(command)); err != nil {
			return err
		}
		// A later source replaces an earlier one's number, or with an empty command takes it away.
		metric := &d.Settings.Metric
		if command = strings.TrimSpace(command); command != "" && d.top().hasMetric && metric.Maximize != maximize {
			return settings.Errorf("a run has one number to improve; give %s or %s, not both", option("minimize"), option("maximize"))
		} else if command != "" || !d.top().hasMetric {
			metric.Command, metric.Maximize, d.top().hasMetric = command, maximize && command != "", command != ""
		}
		return nil
	})
}

func target(v any) (*float64, error) {
	if v == "none" {
		return nil, nil
	}
	n, err := signedNumber(v, "one such as 250 or 0.95, in the unit that the command prints")
	return &n, err
}

func (d *draft) validateMetric() error {
	switch metric := d.Settings.Metric; {
	case metric.Target != nil && !metric.IsSet():
		return settings.Errorf("%s needs a number to improve; add %s or %s", option("target"), option("minimize"), option("maximize"))
	case metric.IsSet() && d.Settings.Mode == settings.ReadOnly:
		return settings.Errorf("a read-only run cannot improve a number; leave out %s, or give another %s", metric.Verb(), option("mode"))
	}
	return nil
}
