package main

import (
	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/acp"
	"github.com/vigil/vigil/adapters/claude"
	"github.com/vigil/vigil/adapters/codex"
	anycli "github.com/vigil/vigil/adapters/command"
	"github.com/vigil/vigil/adapters/dsh"
	"github.com/vigil/vigil/adapters/gemini"
	"github.com/vigil/vigil/adapters/opencode"
)

var registry = adapters.Registry{claude.New(), opencode.New(), dsh.New(), codex.New(), gemini.New(), acp.New(), anycli.New()}

// bridgeName is the command by which a backend runs vigil beside its agent.
const bridgeName = acp.BridgeCommand

var bridge = acp.Bridge
