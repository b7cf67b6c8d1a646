package config

const (
	configUnderHome = "AppData/Roaming/vigil"
	stateUnderHome  = "AppData/Local/vigil"
)
