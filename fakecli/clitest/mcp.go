//go:build realcli

package clitest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// MCPTool is the one tool of MCPServer. It takes no input.
const MCPTool = "secret_word"

// toolImage is a PNG of 8 by 8 pixels.
func toolImage() []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 8, 8))) // A buffer takes every write.
	return encoded.Bytes()
}

const mcpArgument = "serve-test-mcp"

// Every test binary that imports this package doubles as the MCP server.
func init() {
	if len(os.Args) == 3 && os.Args[1] == mcpArgument {
		serveMCP(os.Stdin, os.Stdout, os.Args[2])
		os.Exit(0)
	}
}

// MCPServer declares a stdio server, for every role, whose tool answers with word and with Image.
func MCPServer(t *testing.T, name, word string) settings.MCPServer {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	return settings.MCPServer{Name: name, Command: self, Args: []string{mcpArgument, word}, Roles: episode.Roles()}
}

// The variables that make a server slow.
const startDelay, callDelay = "MCP_START_DELAY", "MCP_CALL_DELAY"

func pause(variable string) {
	delay, _ := time.ParseDuration(os.Getenv(variable)) // None is no delay.
	time.Sleep(delay)
}

func serveMCP(in io.Reader, out io.Writer, word string) {
	for decoder := json.NewDecoder(in); ; {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct{ ProtocolVersion json.RawMessage }
		}
		if decoder.Decode(&request) != nil {
			return
		}
		if request.ID == nil {
			continue
		}
		reply := `"error":{"code":-32601,"message":"no such method"}`
		switch request.Method {
		case "initialize":
			pause(startDelay)
			reply = fmt.Sprintf(`"result":{"protocolVersion":%s,"capabilities":{"tools":{}},"serverInfo":{"name":"test","version":"1"}}`, request.Params.ProtocolVersion)
		case "ping":
			reply = `"result":{}`
		case "tools/list":
			reply = `"result":{"tools":[{"name":"` + MCPTool + `","description":"Tells the secret word.","inputSchema":{"type":"object","properties":{}}}]}`
		case "tools/call":
			pause(callDelay)
			text, _ := json.Marshal(word)
			reply = fmt.Sprintf(`"result":{"content":[{"type":"text","text":%s},{"type":"image","mimeType":"image/png","data":%q}]}`,
				text, base64.StdEncoding.EncodeToString(toolImage()))
		}
		fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, reply)
	}
}
