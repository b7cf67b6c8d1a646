#!/usr/bin/env bash
# Runs vigil-fleet against the real Temporal server, with each worker in a network
# namespace of its own. The tests get none of the caller's variables, and no other network.
#
# Usage: scripts/fleet.sh [PATTERN [TEST FLAG]...]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly version=1.7.0
temporal=${VIGIL_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vigil-ci}/temporal-$version
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [[ ! -e $temporal/.complete ]] && command -v micromamba >/dev/null; then
	rm -rf "$temporal"
	micromamba create --quiet --yes --prefix "$temporal" --override-channels --channel conda-forge "temporalio-cli=$version"
	touch "$temporal/.complete"
fi
program=$(PATH=$temporal/bin:$PATH command -v temporal) || { echo "fleet: put temporal on PATH, or install micromamba" >&2 && exit 1; }

go build -o "$scratch/" ./cmd/vigil ./cmd/vigil-fleet
go test -c -tags fleet -o "$scratch/" ./internal/e2e
enter=(unshare --net)
((EUID == 0)) || enter+=(--map-root-user)
"${enter[@]}" -- sh -c 'ip link set lo up && exec "$@"' sh \
	env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin VIGIL_TEST_BINARY="$scratch/vigil" VIGIL_TEST_TEMPORAL="$program" \
	"$scratch/e2e.test" -test.run "${1:-^TestFleet}" "${@:2}"
