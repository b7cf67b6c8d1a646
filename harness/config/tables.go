package config

import (
	"fmt"
	"maps"
	"slices"
)

// tablesIn reads a list of tables, written [[header]] or inline. One table alone is a list of one.
func tablesIn(v any, header string) ([]map[string]any, error) {
	want := "tables, each headed [[" + header + "]]"
	switch v := v.(type) {
	case []map[string]any:
		return v, nil
	case map[string]any:
		return []map[string]any{v}, nil
	case []any:
		tables := make([]map[string]any, len(v))
		for i, item := range v {
			var ok bool
			if tables[i], ok = item.(map[string]any); !ok {
				return nil, fmt.Errorf("item %d %w", i+1, wrongType(item, want))
			}
		}
		return tables, nil
	}
	return nil, wrongType(v, want)
}

// readers says how to read each key of one table in a list.
type readers map[string]func(any) error

func (r readers) read(table map[string]any) error {
	known := slices.Sorted(maps.Keys(r))
	seen := map[string]bool{}
	for _, written := range slices.Sorted(maps.Keys(table)) {
		key, err := oneOf(written, known)
		if err != nil {
			return fmt.Errorf("the key %w", err)
		}
		if seen[key] {
			return fmt.Errorf("%s is given twice; keep one", key)
		}
		seen[key] = true
		if err := r[key](table[written]); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

func into[T any](target *T, parse func(any) (T, error)) func(any) error {
	return func(v any) (err error) {
		*target, err = parse(v)
		return err
	}
}
