#!/usr/bin/env bash
# Runs small projects with their real tools under vigil, and the sandbox's own
# tests, as a user who is not root. Root's turn is in "go test ./...". The tests
# get none of the caller's variables, and no network but loopback.
#
# Usage: scripts/real-tools.sh [PATTERN]    (a pattern for the tests in internal/e2e)
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache=${VIGIL_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vigil-ci}/packages
mkdir -p "$cache"
for version in 10.17.1 10.18.3; do
	[[ -f $cache/pnpm-$version.tgz ]] || npm pack --silent --pack-destination "$cache" "pnpm@$version" >/dev/null
done

scratch=$(mktemp -d /var/tmp/vigil.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
cp -R "$cache" "$scratch/packages"
go build -o "$scratch/vigil" ./cmd/vigil
go test -c -tags realtools -o "$scratch/" ./internal/e2e ./internal/confine/sandbox
chmod -R a+rX "$scratch"

if ((EUID == 0)); then
	enter=(unshare --net -- sh -c 'ip link set lo up && exec setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"' sh)
else
	enter=(unshare --net --map-current-user --keep-caps -- sh -c 'ip link set lo up && exec setpriv --ambient-caps=-all --inh-caps=-all "$@"' sh)
fi
postgres=(/usr/lib/postgresql/*/bin)
path=$(go env GOROOT)/bin:$(dirname "$(command -v node)"):/usr/bin:/bin:${postgres[-1]}
as_user() {
	(cd "$scratch" && "${enter[@]}" env -i PATH="$path" VIGIL_TEST_BINARY="$scratch/vigil" VIGIL_TEST_PACKAGES="$scratch/packages" "$@")
}

(($#)) || as_user ./sandbox.test
as_user ./e2e.test -test.parallel $(($(nproc) + 1)) -test.run "${1:-Tools|Home|Sandbox|Socket|Port|Network|AuditorsWrites|Doctor|Monorepo|Login}"
