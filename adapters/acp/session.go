package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/vigil/vigil/internal/model/settings"
)

// setModel is the method of agents that have no config options yet.
const setModel = "session/set_model"

func (b *bridge) openSession(ctx context.Context) error {
	hello, err := sdk.SendRequest[sdk.InitializeResponse](b.agent, ctx, sdk.AgentMethodInitialize, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil {
		return err
	}
	if hello.ProtocolVersion != sdk.ProtocolVersionNumber {
		return fmt.Errorf("the agent speaks version %d of the protocol, and vigil version %d", hello.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	servers := []sdk.McpServer{}
	for _, declared := range b.MCP {
		if server, usable := describeServer(declared, hello.AgentCapabilities.McpCapabilities.Http); usable {
			servers = append(servers, server)
		} else {
			b.print(record{Unusable: declared.Name})
		}
	}
	session, err := sdk.SendRequest[sdk.NewSessionResponse](b.agent, ctx, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: b.Workspace, McpServers: servers})
	if err != nil {
		return err
	}
	b.session = session.SessionId
	options := session.ConfigOptions
	if err := b.choose(ctx, &options, sdk.SessionConfigOptionCategoryModel, "model", b.Model); err != nil {
		return err
	}
	return b.choose(ctx, &options, sdk.SessionConfigOptionCategoryThoughtLevel, "effort", b.Effort)
}

// choose sets one of the agent's options, which may change the others. It fails where the agent would go on with its default.
func (b *bridge) choose(ctx context.Context, options *[]sdk.SessionConfigOption, category sdk.SessionConfigOptionCategory, key, value string) (err error) {
	at := slices.IndexFunc(*options, func(o sdk.SessionConfigOption) bool {
		return o.Select != nil && o.Select.Category != nil && *o.Select.Category == category
	})
	switch {
	case value == "":
	case at >= 0:
		var changed sdk.SetSessionConfigOptionResponse
		changed, err = sdk.SendRequest[sdk.SetSessionConfigOptionResponse](b.agent, ctx, sdk.AgentMethodSessionSetConfigOption, sdk.SetSessionConfigOptionRequest{
			ValueId: &sdk.SetSessionConfigOptionValueId{SessionId: b.session, ConfigId: (*options)[at].Select.Id, Value: sdk.SessionConfigValueId(value)},
		})
		*options = changed.ConfigOptions
	case category == sdk.SessionConfigOptionCategoryModel:
		_, err = sdk.SendRequest[json.RawMessage](b.agent, ctx, setModel, struct {
			Session sdk.SessionId `json:"sessionId"`
			Model   string        `json:"modelId"`
		}{b.session, value})
	default:
		err = errors.New("it has no such option")
	}
	if err != nil {
		return fmt.Errorf("the agent did not take the %s %q (%v); correct that setting, or remove it and choose in the agent's argv", key, value, err) //nolint:errorlint // Its code is no status.
	}
	return nil
}

// describeServer reports false for one whose program is missing, or that the agent has no way to reach.
func describeServer(declared settings.MCPServer, takesURLs bool) (_ sdk.McpServer, usable bool) {
	if declared.Command == "" {
		return sdk.McpServer{Http: &sdk.McpServerHttpInline{Type: "http", Name: declared.Name, Url: declared.URL, Headers: []sdk.HttpHeader{}}}, takesURLs
	}
	program, err := exec.LookPath(declared.Command)
	server := &sdk.McpServerStdio{Name: declared.Name, Command: program, Args: append([]string{}, declared.Args...), Env: []sdk.EnvVariable{}}
	for _, name := range declared.Pass {
		server.Env = append(server.Env, sdk.EnvVariable{Name: name, Value: os.Getenv(name)})
	}
	for _, name := range slices.Sorted(maps.Keys(declared.Env)) {
		server.Env = append(server.Env, sdk.EnvVariable{Name: name, Value: declared.Env[name]})
	}
	return sdk.McpServer{Stdio: server}, err == nil
}
