package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
)

// Slack refuses a section of more than 3000 characters.
const slackSectionSize = 2900

type (
	slackMessage struct {
		Text        string       `json:"text"`
		Blocks      []slackBlock `json:"blocks"`
		UnfurlLinks bool         `json:"unfurl_links"`
	}
	slackBlock struct {
		Type string    `json:"type"`
		Text slackText `json:"text"`
	}
	slackText struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
)

var slackEscaped = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// forSlack puts a model's words only in plain_text, where Slack reads no markup.
func forSlack(n notice) slackMessage {
	heading := "*" + n.Title + "*"
	if n.URL != "" {
		heading = "*<" + slackEscaped.Replace(n.URL) + "|" + n.Title + ">*"
	}
	return slackMessage{Text: n.Title, Blocks: []slackBlock{
		{Type: "section", Text: slackText{Type: "mrkdwn", Text: heading}},
		{Type: "section", Text: slackText{Type: "plain_text", Text: clip.Middle(slackEscaped.Replace(n.body()), slackSectionSize)}},
	}}
}

// request puts only vigil's own words in headers.
func request(ctx context.Context, kind settings.TargetKind, to config.Address, n notice) (*http.Request, error) {
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"vigil"}, "Idempotency-Key": {n.ID}}
	var body []byte
	var err error
	switch kind {
	case settings.NtfyTarget:
		body = []byte(n.body())
		header.Set("Content-Type", "text/plain; charset=utf-8")
		header.Set("Title", n.Title)
		if n.URL != "" {
			header.Set("Click", n.URL)
		}
		if n.Occasion == settings.OnGate {
			header.Set("Priority", "high")
		}
	case settings.SlackTarget:
		body, err = json.Marshal(forSlack(n))
	default:
		body, err = json.Marshal(n)
	}
	if err != nil {
		return nil, err
	}
	if to.Token != "" {
		header.Set("Authorization", "Bearer "+to.Token)
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err == nil {
		post.Header = header
	}
	return post, err
}
