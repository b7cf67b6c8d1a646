package awake

func systemTool(why string) tool {
	inhibit := func(what string) []string {
		return []string{"--what=" + what, "--who=vigil", "--why=" + why, "--mode=block"}
	}
	return tool{
		name: "systemd-inhibit",
		// Blocking sleep is often refused outside a local login, where idle is not.
		attempts: [][]string{inhibit("sleep:idle"), inhibit("idle")},
		timeout:  timeout,
	}
}
