package acp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case "agent":
		playAgent(os.Args[2:])
	case "hook":
		if call, _ := io.ReadAll(os.Stdin); strings.Contains(string(call), "forbidden") {
			fmt.Fprint(os.Stderr, "Not that.")
			os.Exit(2)
		} else if !strings.Contains(string(call), "silence") {
			fmt.Print(permit)
		}
	case "loaded":
	default:
		os.Exit(m.Run())
	}
}

// playAgent copies all that it hears to stderr, and answers each prompt with the next of its lines,
// up to a result or an error. It waits for the answer to each request of its own.
func playAgent(lines []string) {
	in := bufio.NewScanner(io.TeeReader(os.Stdin, os.Stderr))
	for in.Scan() {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		_ = json.Unmarshal(in.Bytes(), &request)
		reply := func(member string) { fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, member) }
		switch request.Method {
		case "initialize":
			fmt.Println("A banner, which is no JSON.")
			reply(`"result":{"protocolVersion":1}`)
		case "session/new":
			reply(`"result":{"sessionId":"s"}`)
		case setModel:
			reply(`"result":{}`)
		case "session/prompt":
			for ended := false; !ended && len(lines) > 0; lines = lines[1:] {
				switch line := lines[0]; {
				case line == "crash":
					fmt.Fprintln(os.Stderr, "out of memory")
					os.Exit(7)
				case strings.HasPrefix(line, `"method"`):
					fmt.Printf(`{"jsonrpc":"2.0","id":"q",%s}`+"\n", line)
					in.Scan()
				case strings.HasPrefix(line, `"sessionUpdate"`):
					fmt.Printf(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{%s}}}`+"\n", line)
				default:
					reply(line)
					ended = true
				}
			}
		}
	}
}

const endTurn = `"result":{"stopReason":"end_turn"}`

func says(text string) string {
	return fmt.Sprintf(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%q}`, text)
}

func asks(command string, options ...string) string {
	for i, kind := range options {
		options[i] = fmt.Sprintf(`{"optionId":%q,"name":"","kind":%[1]q}`, kind)
	}
	return fmt.Sprintf(`"method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":%q,"kind":"execute","title":%[1]q},"options":[%s]}`,
		command, strings.Join(options, ","))
}

func ran(kind, title string) string {
	return fmt.Sprintf(`"sessionUpdate":"tool_call","toolCallId":%q,"title":%[1]q,"kind":%q,"status":"completed"`, title, kind)
}
