package config

import (
	"reflect"
	"slices"
	"time"
)

// reader says how a key's value gets into the draft.
type reader struct {
	project permission
	// typ is the value's type in an API request. It also says whether a flag is a switch, or may be repeated.
	typ reflect.Type
	set func(*draft, entry) error
}

// permission is what a project's file may do with a key, in the manual's words.
type permission string

const (
	maySet     permission = "yes"
	mayAdd     permission = "add"
	mayTighten permission = "tighten"
	mayNot     permission = "no"
)

// custom is a reader for values of type T, whose set does all the work.
func custom[T any](project permission, set func(*draft, entry) error) reader {
	typ := reflect.TypeFor[T]()
	switch {
	case typ == reflect.TypeFor[time.Duration](), typ.Kind() == reflect.String:
		typ = reflect.TypeFor[string]()
	case typ.Kind() == reflect.Pointer:
		typ = typ.Elem()
	}
	return reader{project: project, typ: typ, set: set}
}

// tighten parses a value and stores it, if it is trusted or the rule allows it.
func tighten[T any](parse func(any) (T, error), allowed rule[T], place func(*draft, string) *T) reader {
	return custom[T](mayTighten, func(d *draft, e entry) error {
		value, err := parse(e.value)
		if err != nil {
			return err
		}
		target := place(d, e.name)
		if d.top().untrusted && !allowed(*target, value) {
			return errLoosens
		}
		*target = value
		return nil
	})
}

// anySource is for a key that any source may set.
func anySource[T any](parse func(any) (T, error), place func(*draft, string) *T) reader {
	return custom[T](maySet, tighten(parse, anyValue, place).set)
}

// userOnly is for a key that a project's file may not set.
func userOnly[T any](parse func(any) (T, error), place func(*draft, string) *T) reader {
	return custom[T](mayNot, anySource(parse, place).set)
}

// add is for a list to which every source adds.
func add(parse func(any) (string, error), place func(*draft) *[]string) reader {
	return custom[[]string](mayAdd, func(d *draft, e entry) error {
		items, err := listOf(parse)(e.value)
		*place(d) = unique(slices.Concat(*place(d), items))
		return err
	})
}

func setCost(d *draft, e entry) error {
	cost := tighten(dollars, d.noLooserCost, func(d *draft, _ string) *float64 { return &d.Settings.Budget.CostUSD })
	if err := cost.set(d, e); err != nil {
		return err
	}
	d.CostChosen, d.Settings.Budget.CostByDefault = true, false
	if !d.top().untrusted {
		d.ownCost = d.Settings.Budget.CostUSD
	}
	return nil
}

func setUntil(d *draft, e entry) error {
	parse := func(v any) (time.Time, error) { return ParseTime(v, d.in.Now) }
	return tighten(parse, noLater, func(d *draft, _ string) *time.Time { return &d.Settings.Budget.Until }).set(d, e)
}

// unique keeps the first of each value.
func unique[T comparable](values []T) []T {
	var kept []T
	seen := map[T]bool{}
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			kept = append(kept, value)
		}
	}
	return kept
}
