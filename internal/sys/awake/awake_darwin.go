package awake

func systemTool(string) tool {
	return tool{name: "caffeinate", attempts: [][]string{{"-i", "-s"}, {"-i"}}, timeout: timeout}
}
