package relay

func shortAlias(dir string) (alias string, release func(), err error) { return linkAlias(dir) }
