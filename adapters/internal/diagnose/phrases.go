package diagnose

import (
	"regexp"
	"strings"

	"github.com/vigil/vigil/internal/text/match"
)

var typography = strings.NewReplacer("’", "'", "‘", "'", "ʼ", "'", "\u00a0", " ", "\u202f", " ", "\u2009", " ")

// normalise gives the form that the phrases below are written for.
func normalise(text string) string { return strings.ToLower(typography.Replace(text)) }

func anyOf(phrases ...string) func() *regexp.Regexp { return match.Regexp(strings.Join(phrases, "|")) }

var (
	// moneySpent is what no wait within one night cures. "Billing" and "credits"
	// alone are not here: mere rate limits advertise both.
	moneySpent = anyOf(
		`insufficient[ _](account )?(quota|balance|credits?|funds)`,
		`(credit|account) balance (is )?(too low|exhausted|depleted|insufficient)`,
		`(out of|no remaining|not enough|requires more) (credits?|funds)|no credits? (left|remaining)`,
		`credits? (are |is |has been |have been )?(depleted|exhausted|used up)`,
		`payment[ _]required|billing_(error|not_active|hard_limit)|billing (is )?(not active|not enabled|disabled)`,
		`(hit|reached|exceeded|exhausted|used)[^.\n]{0,60}\b(monthly|spend|spending|billing|credit)\b[^.\n]{0,20}\b(limit|cap|quota|budget)`,
		`\b(monthly|spend|spending|billing)\b[^.\n]{0,20}\b(limit|cap|quota|budget)[^.\n]{0,20}\b(reached|exceeded|exhausted)`,
		`budget[ _](has been |is |was )?(exceeded|exhausted|spent|reached)|(exceeded|exhausted|over|out of)[ _]?(your |the |its )?budget`,
		`specified (workspace )?api usage limit`,
		`daily quota|quota[^\n]{0,160}per[ _]?day`,
	)
	// quotaExceeded is a spent quota, unless it comes with a time to try again.
	quotaExceeded = anyOf(
		`(exceeded|exhausted|used up|out of) (your |the |its )?(current )?quota`,
		`quota[ _](is |has been |was )?(exceeded|exhausted|reached)`,
	)
	shortWindow = anyOf(`per[ _-]?(min|second|hour)`, `\b[rt]pm\b`, `check quota\)`)
	// windowSpent is a subscription's usage window, which opens again by itself.
	windowSpent = anyOf(
		`(hit|reached) your [^.\n]{0,40}limit`,
		`(usage|session|weekly|daily|hour|opus|sonnet)[ _]limit[ _](is |has been )?(reached|exceeded)`,
		`\blimit (will )?resets?\b|out of extra usage|exhausted your capacity`,
	)
	throttled = anyOf(
		`\brate[ -]limit(s|ed|ing)?\b|rate_?limit_?(error|exceeded|reached|:)`,
		`too many (concurrent )?requests|limiting requests|\bthrottl(ed|ing)`,
		`resource[ _](has been )?exhausted|(at|over|no) capacity`,
		`overloaded_?error|(is|are|currently|temporarily)[ _]overloaded|(?m:(^|: )overloaded\W*$)`,
	)
	contextFull = anyOf(
		`(prompt|input|conversation)[ _](is[ _])?too[ _](long|large)|request[ _](entity )?too[ _]large`,
		`context[ _]?(length|window|limit)[ _]?(is |was )?(exceeded|full)|context[ _]?overflow|maximum (context|prompt) length`,
		`(exceeds?|exceeded|out of room in)[^.\n]{0,40}context (window|length|limit|size)`,
		`token count[^\n]{0,40}exceeds|input exceeds the maximum`,
	)
	modelMissing = anyOf(
		`model_?not_?found|(unknown|invalid|unsupported|unrecogni[sz]ed|no such) model\b`,
		`\bmodels?\b[^\n]{0,80}?\b(not found|not exist|doesn't exist|(is not|isn't|no longer) (available|supported)|been (deprecated|retired|decommissioned))`,
		`issue with the selected model|not have access to (the |this )?model`,
	)
	badCredential = anyOf(
		`not (logged|signed) in|not authenticated|\bunauthenticated\b|\bunauthori[sz]ed\b`,
		`authentication[ _]?(error|fail|required)|failed to authenticate|invalid auth`,
		`(invalid|incorrect|missing|no|expired|revoked)[ _](x-)?(api[ _-]?key|credentials?|(bearer|access|oauth|refresh) token)`,
		`api[ _-]?key[ _](is |was |has )?(been )?(not valid|invalid|missing|expired|revoked|required|not set|not found)`,
		`\b(token|session|login|credentials?) (has |have |is |was )?(been )?(expired|revoked)|could not be refreshed|invalid_grant`,
		`(missing environment variable|must (specify|set))[^\n]{0,40}_(key|token)\b`,
		`run /login|(log|sign) ?in again|organization has been disabled`,
	)
	unreachable = anyOf(
		`\b(econn(refused|reset|aborted)|etimedout|enotfound|eai_again|e(host|net)unreach)\b`,
		`connection[ _]?(was )?(refused|reset|failed|closed|error|aborted|lost|timed out)|socket hang up`,
		`(cannot|can't|unable to|failed to|could not|couldn't) (connect|resolve host)|no such host|name resolution|no route to host`,
		`fetch failed|error sending request|(network|transport) error|network is unreachable|waiting for network`,
		`stream (disconnected|closed|ended|error)|api error: terminated|(?m:^terminated$)`,
		`(request|read|operation)[ _]timed out|(idle|request|gateway|handshake|i/o)[ _]timeout`,
		`internal (server )?error has occurred|internal server error|server had an error|bad gateway|service (is )?(currently |temporarily )?unavailable`,
		`experiencing high demand|routing discovery failed`,
	)
	// namedStatus takes a number for a status only where the words say it is one.
	namedStatus = []func() *regexp.Regexp{
		match.Regexp(`(?:\b(?:status[ _]?(?:code)?|http(?:/[\d.]+)?|http ?error|api ?error|error code|request rejected)|"code")["\s:=(_]{1,4}([45]\d\d)\b`),
		match.Regexp(`\b([45]\d\d):? (?:client error|server error|forbidden|too many requests|overloaded)`),
	}
)
