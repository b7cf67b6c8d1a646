package diagnose

import (
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
)

func TestAGatewaysSpentBudgetIsAQuota(t *testing.T) {
	for _, words := range []string{
		"Budget has been exceeded! Current cost: 10.2, Max budget: 10.0", "ExceededBudget: User=a over budget. Spend=5, Budget=5", `{"type":"budget_exceeded"}`,
	} {
		for _, status := range []int{400, 429} {
			if got := Classify(Report{Status: status, Message: words}, time.Now()); got.Kind != episode.Quota {
				t.Errorf("%d %s: got %s", status, words, got.Kind)
			}
		}
	}
}

func TestOnlyAResetWithNoZoneIsAHint(t *testing.T) {
	for when, hint := range map[string]bool{"at 2031-01-02 03:04:05": true, "at 3pm": true, "at 3pm (Asia/Tokyo)": false, "at 2031-01-02T03:04:05Z": false, "in 2h": false} {
		got := Classify(Report{Status: 429, Message: "Usage limit reached. Your limit will reset " + when}, time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC))
		if got.ResetAt.IsZero() || got.ResetIsHint != hint {
			t.Errorf("%s: got %+v", when, got)
		}
	}
}
