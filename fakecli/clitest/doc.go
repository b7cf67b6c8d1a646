// Package clitest runs real agent CLIs against the scripted model server. It
// starts none unless loopback is the only network, and gives each an environment
// built from nothing, so a test can neither spend money nor leak a key.
//
// It needs the realcli build tag; scripts/real-cli.sh runs the tests that use it.
package clitest
