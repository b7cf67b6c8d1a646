package modelserver

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vigil/vigil/internal/text/match"
)

// RefreshToken is the one that is good after so many renewals.
func RefreshToken(renewals int) string { return fmt.Sprint("refresh-", renewals) }

// accessToken is a JWT such as a ChatGPT login holds. The other CLIs take any text.
func accessToken(expires time.Time) string {
	const account = `"https://api.openai.com/auth":{"chatgpt_account_id":"a","chatgpt_plan_type":"plus"}`
	return "e30." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp":%d,%s}`, expires.Unix(), account)) + ".c2ln"
}

// FreshToken is the access token that a renewal gives.
var FreshToken = accessToken(time.Now().Add(240 * time.Hour))

// ExpiredToken is one that every host refuses.
var ExpiredToken = accessToken(time.Now().Add(-time.Hour))

// TokenService renews one login. Each refresh token works once, except with Google, whose own do not change.
type TokenService struct {
	// Renewals counts those that succeeded, and Refusals the tokens that had been spent.
	Renewals, Refusals atomic.Int32
	// Down makes it answer 503.
	Down atomic.Bool
	// BeforeAnswer, if set, is called when a token has been spent and its successor not yet sent.
	BeforeAnswer func()
}

var refreshToken = match.Regexp(`refresh-(\d+)`)

func (s *TokenService) serve(w http.ResponseWriter, r *http.Request, body []byte) {
	if s.Down.Load() {
		http.Error(w, `{"error":"temporarily_unavailable"}`, http.StatusServiceUnavailable)
		return
	}
	var shown int32
	_, _ = fmt.Sscanf(string(refreshToken().Find(body)), "refresh-%d", &shown) // Any other is the first.
	if strings.HasSuffix(r.Host, "googleapis.com") {
		s.Renewals.Add(1)
	} else if !s.Renewals.CompareAndSwap(shown, shown+1) {
		s.Refusals.Add(1)
		http.Error(w, `{"error":"invalid_grant","code":"refresh_token_reused"}`, http.StatusUnauthorized)
		return
	}
	if s.BeforeAnswer != nil {
		s.BeforeAnswer()
	}
	fmt.Fprintf(w, `{"access_token":%q,"id_token":%[1]q,"refresh_token":%q,"expires_in":864000,"scope":"user:inference user:profile"}`, FreshToken, RefreshToken(int(shown+1)))
}
