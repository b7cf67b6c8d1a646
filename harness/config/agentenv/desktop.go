package agentenv

import "strings"

var desktop = strings.Fields(`DISPLAY XAUTHORITY WAYLAND_DISPLAY XDG_RUNTIME_DIR XDG_SESSION_TYPE XDG_CURRENT_DESKTOP DBUS_SESSION_BUS_ADDRESS`)

// Desktop picks the variables that lead a program to the screen. They are addresses, not secrets.
func Desktop(env map[string]string) map[string]string {
	picked := map[string]string{}
	for _, name := range desktop {
		if env[name] != "" {
			picked[name] = env[name]
		}
	}
	return picked
}
