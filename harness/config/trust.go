package config

import (
	"cmp"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
)

// ignoredError is why a value in the project's file is passed over.
type ignoredError string

func (e ignoredError) Error() string { return string(e) }

const (
	errLoosens      ignoredError = "a project file may tighten this but not loosen it; set it in your own config file"
	errUserOnly     ignoredError = "a project file may not set this; set it in your own config file"
	errAllowRule    ignoredError = "a project file may add ask and deny rules, but no allow rule; put it in your own config file"
	errUnknownAgent ignoredError = "there is no such agent, and a project file may not define one"
	errServerTaken  ignoredError = "your own config file has a server of this name"
	errServerReads  ignoredError = "a project's server may not use $, {env: or {file:, which an agent could expand to a secret"
)

// rule reports whether a project's file may replace one value with another.
type rule[T any] func(old, next T) bool

func anyValue[T any](_, _ T) bool { return true }

func noHigher[T cmp.Ordered](old, next T) bool { return next <= old }

// noLooserLimit is for limits where zero is none.
func noLooserLimit[T ~int64 | ~float64](old, next T) bool {
	return old == 0 || (next != 0 && next <= old)
}

// noLongerWait also keeps an unlimited wait, as that user wants to answer in person.
func noLongerWait(old, next time.Duration) bool { return next == old || (next != 0 && next < old) }

func noLater(old, next time.Time) bool { return old.IsZero() || (!next.IsZero() && !next.After(old)) }

func noLooserMode(old, next settings.Mode) bool {
	return slices.Index(modes, next) <= slices.Index(modes, old)
}

func (d *draft) noLooserCost(old, next float64) bool {
	if !d.CostChosen {
		old = settings.DefaultCostUSD
	}
	return noLooserLimit(old, next)
}

func onlyTo(tight bool) rule[bool] {
	return func(old, next bool) bool { return next == old || next == tight }
}

func onlyOn(_, next *bool) bool { return *next }

// knownAgent lets a project's file tune an agent but not bring in a name.
func knownAgent(read reader) reader {
	set := read.set
	read.set = func(d *draft, e entry) error {
		if d.top().untrusted && d.agents[e.name] == nil {
			return errUnknownAgent
		}
		return set(d, e)
	}
	return read
}
