package config

const (
	configUnderHome = "Library/Application Support/vigil"
	// Not under Library: $TMPDIR and clones lie here, where a space breaks scripts and a long path breaks sockets.
	stateUnderHome = ".local/state/vigil"
)
