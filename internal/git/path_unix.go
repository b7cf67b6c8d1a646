//go:build unix

package git

const systemPath = "/usr/bin:/bin"
