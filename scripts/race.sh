#!/usr/bin/env bash
# Runs the race detector where it can find something: in every package that
# starts a goroutine, and in the whole runs that keep several of them busy.
# vigil-fleet's own tests start none.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export CGO_ENABLED=1

mapfile -t concurrent < <(git grep --untracked -lE '^\s*go \w|\.Go\(' -- '*.go' ':!*_test.go' ':!cmd/vigil-fleet' | sed 's|^|./|; s|/[^/]*$||' | sort -u)
go test -race "${concurrent[@]}"
go test -race ./internal/e2e -run 'Chaos|EveryWayToEnd|Approved|API|Service|Hooks|Limit(Mid|sEnd)|ThreeQueued|Published|Typing|Proof'
