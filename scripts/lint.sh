#!/usr/bin/env bash
# Vets and lints all Go code, tests included, the shell scripts and the workflows.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache=${VIGIL_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vigil-ci}

# pinned PACKAGE VERSION [ARGUMENT]... runs a tool, which it builds the first time.
pinned() {
	local name=${1##*/}
	if [[ ! -x $cache/$name-$2/$name ]]; then
		echo "lint: building $name $2" >&2
		GOOS='' GOFLAGS='' GOBIN=$cache/$name-$2 go install "$1@$2"
	fi
	"$cache/$name-$2/$name" "${@:3}"
}

go mod tidy -diff

golangci() { pinned github.com/golangci/golangci-lint/v2/cmd/golangci-lint v2.15.0 run ./...; }
golangci # It includes go vet.
GOOS=windows golangci
GOOS=darwin go vet ./...
shellcheck .ci/run scripts/*.sh
pinned github.com/rhysd/actionlint/cmd/actionlint v1.7.12 .github/workflows/*.yml docs/examples/*.yml
