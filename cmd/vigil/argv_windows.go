package main

// hideArguments cannot change what Windows shows of this process.
func hideArguments(args []string) []string { return args }
