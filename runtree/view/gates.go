package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

// WordsRule is what an operator's own words do at a gate.
type WordsRule string

// The rules. Except under WordsAnswer, a bare yes or no is consent or refusal, and not words.
const (
	// WordsAnswer means that they are the answer, so there must be some.
	WordsAnswer WordsRule = "answer"
	// WordsGuide means that they are optional, and go on as an instruction.
	WordsGuide WordsRule = "guide"
	// WordsRefuse means that they never approve, as they may well say the opposite. Typed at the gate, they refuse and say why.
	WordsRefuse WordsRule = "refuse"
	// WordsInstruct means that they never approve either. Typed at the gate, they are an instruction in place of an answer.
	WordsInstruct WordsRule = "instruct"
)

// GateForm is what one kind of gate is, and what it accepts.
type GateForm struct {
	Title string    `json:"title"`
	Words WordsRule `json:"words"`
	// Proceed is the button that answers with no words, and Refuse the one that denies without ending the run.
	Proceed string `json:"proceed,omitempty"`
	Refuse  string `json:"refuse,omitempty"`
	// Prompt is what a text box asks for, and Correct the button that opens the run's settings.
	Prompt  string `json:"prompt,omitempty"`
	Correct string `json:"correct,omitempty"`
	// Reread is the button that resumes the run with the services that the config files now declare.
	Reread string `json:"reread,omitempty"`
	// Again is the button that only looks again, and Always the one that approves a tool call for the rest of the run.
	Again  string `json:"again,omitempty"`
	Always string `json:"always,omitempty"`
	// Does says what the buttons do, a sentence for each.
	Does []string `json:"does,omitempty"`
	// WordsInstead means that an answer with words does something other than Proceed, so one answer cannot do both.
	WordsInstead bool `json:"words_instead,omitempty"`
	// Countdown goes before the time that is left until the deadline.
	Countdown string `json:"countdown,omitempty"`

	// MustBeNamed means that an answer has to give the gate's id, as another may open at any moment.
	MustBeNamed bool `json:"-"`
	// WordsError says why an answer is refused under the Words rule. Like advice, it may hold {run} and {gate}.
	WordsError string `json:"-"`
	advice     []Advice
	// lapsed is how it reads when the gate closes with no answer.
	lapsed string
	// alsoYes is a word that means yes at this gate.
	alsoYes string
	// yesTo is what consent does, under WordsInstruct, if it does not complete the run.
	yesTo string
}

// MeansYes reports whether a word in lower case is consent.
func (f GateForm) MeansYes(word string) bool {
	return word == "y" || word == "yes" || (word != "" && word == f.alsoYes)
}

var gateForms = map[state.GateKind]GateForm{
	state.QuestionGate: {
		Title: "The manager has a question", Words: WordsAnswer, Prompt: "Answer in your own words…", Countdown: "The manager decides in",
		Does:       []string{"Your answer stays in force for the rest of the run."},
		WordsError: "a question needs an answer: vigil answer {run} TEXT",
		advice:     []Advice{{"Reply with", "vigil answer {run} TEXT"}},
		lapsed:     "nobody answered, so the question goes back to the manager",
	},
	state.BlockedGate: {
		Title: "The run is blocked", Words: WordsGuide, Proceed: "Continue", Prompt: "Say what to do, if you like…",
		Does:   []string{"Continue asks the manager again, in a new round."},
		advice: []Advice{{"When that is dealt with", "vigil answer {run} [TEXT]"}},
	},
	state.StallGate: {
		Title: "The run has stalled", Words: WordsGuide, Proceed: "Keep going", Prompt: "Give guidance, if you like…",
		Does: []string{
			"Keep going starts a new round.",
			"A requirement that you waive is not proven, and the report says so.",
		},
		advice: []Advice{{"Give guidance with", "vigil answer {run} TEXT"}},
	},
	state.CheckGate: {
		Title: "A check cannot start", Words: WordsGuide, Again: "Try again", Proceed: "Go on without it", Correct: "Correct the checks…", Countdown: "Tries again in",
		Does: []string{
			"Try again runs the check once more, at no cost.",
			"Go on without it starts the agents if a script is all that is missing, and the run completes only once they have made it.",
		},
		lapsed: "trying again; the check gate comes back if its cause is still there",
		advice: []Advice{
			{"Correct it with", "vigil resume {run} --check COMMAND"},
			{"If it is there now", "vigil answer {run} --again"},
			{"If it is a file that the task creates", "vigil answer {run}"},
		},
	},
	state.ServiceGate: {
		Title: "A service is down", Words: WordsGuide, Proceed: "Try again", Prompt: "Or tell the agents to make it work…",
		Does: []string{
			"Try again starts it with the same command, at no cost.",
			"Read the services again takes them from the config files as they are now.",
			"Words start the agents with the service down.",
		},
		Reread: "Read the services again", WordsInstead: true, Countdown: "Tries again in",
		lapsed: "trying again; the service gate comes back if its cause is still there",
		advice: []Advice{
			{"To try again", "vigil answer {run}"},
			{"Or correct it in the config file, then", "vigil resume {run} --reread-services"},
			{"If the task is to make it work, say so", "vigil answer {run} TEXT"},
		},
	},
	state.ProviderGate: {
		Title: "The agent is unavailable", Words: WordsGuide, Proceed: "Try again now", Correct: "Use another agent or model…", Countdown: "Tries again in",
		Does:   []string{"Try again now calls the agent once more, with the server's keys if it has all that the run needs."},
		advice: []Advice{{"When that is fixed, or with another --agent or --model", "vigil resume {run}"}},
		lapsed: "trying again; the provider gate comes back if its cause is still there",
	},
	state.EnvironmentGate: {
		Title: "The environment has changed", Words: WordsGuide, Proceed: "Accept the server's environment", Countdown: "Looks again in",
		Does:   []string{"Accept restarts the run with the server's variables in place of its own, for good."},
		advice: []Advice{{"From the right environment", "vigil resume {run}"}, {"Or to accept the one you are in", "vigil answer {run}"}},
		lapsed: "trying again; the environment gate comes back if its cause is still there",
	},
	state.ToolGate: {
		Title: "Approve this tool call?", Words: WordsRefuse, Proceed: "Approve", Always: "Always allow", Refuse: "Deny", Prompt: "A reason to deny it, if you like…", Countdown: "Denied in", MustBeNamed: true,
		Does: []string{
			"Approve lets it run once.",
			"Always allow also lets this very call run from now on, in this run.",
			"Deny tells the agent, with your reason, and the run goes on.",
		},
		WordsError: "words do not approve a tool call. To let it run: vigil answer {run} --gate {gate} yes. To refuse it and say why, add --deny",
		advice:     []Advice{{"Approve with", "vigil answer {run} --gate {gate}"}, {"Or deny with", "vigil answer {run} --gate {gate} --deny"}},
		lapsed:     "nobody answered, so the tool call is denied",
	},
	state.ConfirmGate: {
		Title: "Proven. Complete the run?", Words: WordsInstruct, Proceed: "Complete the run", Prompt: "Or ask for more…", WordsInstead: true,
		Does: []string{
			"Complete the run ends it as proven.",
			"Words send it back to work, and it has to be proven again.",
		},
		WordsError: "words do not confirm a run. To complete it: vigil answer {run} yes. To ask for more: vigil tell {run} TEXT",
		advice:     []Advice{{"Complete it with", "vigil answer {run}"}, {"Or ask for more", "vigil tell {run} TEXT"}},
	},
	state.BaselineGate: {
		Title: "Accept what was failing before?", Words: WordsInstruct, Proceed: "Accept the failure", Prompt: "Or say what to do about it…", WordsInstead: true,
		Does: []string{
			"Accept the failure lets the run complete with it, and the report says so.",
			"Words send the run back to work.",
		},
		WordsError: "words do not accept a failure. To accept it: vigil answer {run} yes. To have it dealt with: vigil tell {run} TEXT",
		advice:     []Advice{{"Accept it with", "vigil answer {run} yes"}, {"Or say what to do about it", "vigil tell {run} TEXT"}},
		lapsed:     "the workspace has changed, so the checks run again",
		alsoYes:    "accept",
	},
	state.PlanGate: {
		Title: "Is this the right plan?", Words: WordsGuide, Proceed: "Go ahead", Prompt: "Or say what to change…", WordsInstead: true,
		Does: []string{
			"Go ahead starts the work.",
			"Words have the manager plan again, and that plan starts without being shown.",
		},
		advice: []Advice{{"Go ahead with", "vigil answer {run}"}, {"Or have it planned again", "vigil answer {run} TEXT"}},
	},
	state.TrustGate: {
		Title: "Trust what a stranger wrote?", Words: WordsInstruct, Proceed: "Start the run", Prompt: "Or first give an instruction…", WordsInstead: true,
		Does: []string{
			"Start the run gives this to the agents.",
			"Words become an instruction, and the run still waits here.",
		},
		WordsError: "words do not start this run. To start it: vigil answer {run} yes. To give an instruction first: vigil tell {run} TEXT",
		advice:     []Advice{{"Start it with", "vigil answer {run} yes"}, {"Or drop it", "vigil answer {run} no"}},
		yesTo:      "start",
	},
	state.BranchGate: {
		Title: "The checkout is on another branch", Words: WordsGuide, Proceed: "Look again",
		Does:   []string{"Look again goes on if the checkout is back on the run's branch."},
		advice: []Advice{{"Switch back, and then", "vigil answer {run}"}, {"Or make this branch's files the run's work", "vigil answer {run} 2"}},
		lapsed: "the checkout is back on the run's branch",
	},
}

// FormOf is the form of a run's gate, with the ids filled in.
func FormOf(run string, gate *state.Gate) GateForm {
	form, ids := gateForms[gate.Kind], strings.NewReplacer("{run}", run, "{gate}", gate.ID)
	form.WordsError, form.advice = ids.Replace(form.WordsError), slices.Clone(form.advice)
	for i, advice := range form.advice {
		form.advice[i].Command = ids.Replace(advice.Command)
	}
	return form
}

// Invitation asks for an answer to be typed on a terminal.
func (f GateForm) Invitation() string {
	return map[WordsRule]string{
		WordsAnswer:   "Or type your answer here. Ctrl-C stops the run.",
		WordsGuide:    "Or type here: y to go on, n to stop, or an instruction to go on with.",
		WordsRefuse:   "Or type here: y to let it run, n to refuse it, or what to do instead.",
		WordsInstruct: "Or type here: y to " + cmp.Or(f.yesTo, "complete") + ", n to stop, or what else to do.",
	}[f.Words]
}

// gateNotes says why a gate is asked, and what becomes of it with no answer.
// It promises a deadline only where a worker stays up to meet it.
func gateNotes(gate *state.Gate, workerStays bool, now time.Time) (notes []string) {
	if gate.Why != "" {
		notes = append(notes, "Why it is asked: "+gate.Why)
	}
	switch deadline := clockTime(gate.Deadline, now); {
	case gate.Deadline.IsZero():
	case gate.Kind == state.ToolGate:
		notes = append(notes, "Unanswered at "+deadline+", it is denied and the run goes on.")
	case workerStays && !gate.Deadline.After(now):
		notes = append(notes, "Its time is up. The run goes on by itself once it has a slot.")
	case workerStays && gate.Kind.Retries():
		notes = append(notes, "The run tries again by itself at "+deadline+".")
	case workerStays:
		notes = append(notes, "The run goes on by itself at "+deadline+".")
	case gate.Kind == state.QuestionGate:
		notes = append(notes, "From "+deadline+", resuming the run leaves it to the manager.")
	}
	return notes
}
