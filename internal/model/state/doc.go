// Package state is the model of a run: the records that its journal can hold,
// and the one fold that turns them into a State. It does no I/O and reads no
// clock. The JSON form of the records is part of the on-disk format.
//
// # Invariants
//
// A State is a function of the run's Spec and its records, and of nothing else.
// Only Apply changes it, so every process that has read the same records agrees
// on it, and a worker can be killed at any instant. Its size does not grow with
// the number of rounds: lists that could grow keep only their newest items.
//
// While a run has not ended and is not queued, its Status follows from the rest:
// Waiting if a gate is open, Retrying if it waits for a provider, and otherwise
// Running. A run that has ended, or is queued, changes status only through an
// operator's command or a Dequeued record. The journal cannot know that a run's
// processes have died; package view corrects the status for that.
//
// At most one round, one episode and one gate are open at a time. An episode is
// open from its EpisodeStarted record to its EpisodeEnded record, across crashes:
// the next worker closes it from the stored stream before it does anything else.
// A tool gate is the only gate that is open during an episode, and it closes with
// that episode.
//
// Whatever is known about the workspace says what it is knowledge of. An audit
// names the tree and the contract revision that it saw, a check result names its
// tree, and so does each verdict in the ledger. Nothing is marked as stale. It is
// stale when that tree or revision is no longer the current one, or when a later
// record may have changed files that no tree holds. freshness.go has the rules.
//
// An audit does not count when its episode ends. It waits in the Guard until the
// next checkpoint shows that the workspace did not change while the auditor ran.
// Only a clean audit writes to the ledger, and a verdict carries over to a restated
// requirement only if the words are the same.
//
// The contract's revision rises with every change to what must be proven: the
// requirements, the outputs, the operator's instructions, the checks and the services. A restore
// adds an instruction, so it raises the revision too.
//
// Work is accepted by one rule (accepted.go), and only accepted work is committed. A revert takes out
// the steps' work since then, with its verdicts, and keeps whatever a person has changed meanwhile.
//
// A run completes only after a closing proof of its current checkpoint, made since the
// last step: the checks on what the user would take. If that finds an original test
// failing, an audit that began after it must pass too. No checkpoint is taken while the
// workspace is arranged for it, and whatever it changes goes through the Guard.
//
// A run is proven when it has completed and its proof still holds (proof.go).
// Completed alone is not enough: an instruction or a restore after the end leaves
// the status as it is, and takes the proof away.
//
// Spending only rises. Time counts between two records of one writer while the run
// is running or retrying, so time at a gate, in the queue or down is free. The part
// of an episode that a crash hid from the journal is added once, on recovery.
//
// Each command is applied once. Its id stays in the receipts for the life of the
// run, together with the reason if it was refused, and a refused command changes
// nothing else.
package state
