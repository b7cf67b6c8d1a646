package config

const (
	configUnderHome = ".config/vigil"
	stateUnderHome  = ".local/state/vigil"
)
