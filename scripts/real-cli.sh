#!/usr/bin/env bash
# Runs the tests that drive real agent CLIs against the scripted model server.
# They run in a namespace whose only network is loopback, with none of the
# caller's variables, so that no CLI can reach a provider or find a key.
#
# Usage: scripts/real-cli.sh [go test arguments]
#
# By default it runs the TestReal* tests of every package that has any. Name
# packages by a path that starts with "./". VIGIL_CLIS chooses the versions, as
# in install-clis.sh.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
bin=$("$root/scripts/install-clis.sh")

named=false
for argument; do
	[[ $argument != . && $argument != ./* ]] || named=true
done
packages=()
if ! $named; then
	cd "$root"
	# In reverse order the slowest package, internal/e2e, starts first.
	mapfile -t packages < <(git grep --untracked -l '^//go:build.*realcli' -- '*_test.go' | sed 's|^|./|; s|/[^/]*$||' | sort -ur)
	((${#packages[@]})) || { echo "real-cli: no package has realcli tests" >&2; exit 1; }
fi
# The CLIs spend a third of their time waiting, so one more package than there are cores keeps them busy.
go_test=(go test -p $(($(nproc) + 1)) -tags realcli -count=1 -timeout=30m -run '^TestReal' "${packages[@]}" "$@")

# Modules can be fetched only out here. With -exec, go test builds the test
# binaries and runs none of them.
go mod download
if ! log=$("${go_test[@]}" -exec true 2>&1); then
	echo "$log" >&2
	exit 1
fi

# Not under /tmp, which some CLIs let any command write and others hide.
scratch=$(mktemp -d /var/tmp/vigil.XXXXXX)
trap 'chmod -R u+w "$scratch" && rm -rf "$scratch"' EXIT
mkdir "$scratch/home" "$scratch/tmp"

namespaces=(--net --mount)
((EUID == 0)) || namespaces+=(--user --map-root-user)

env -i \
	PATH="$(go env GOROOT)/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin" \
	HOME="$scratch/home" TMPDIR="$scratch/tmp" \
	GOCACHE="$(go env GOCACHE)" GOMODCACHE="$(go env GOMODCACHE)" CGO_ENABLED="$(go env CGO_ENABLED)" \
	GOPROXY=off GOTOOLCHAIN=local GOFLAGS="$(go env GOFLAGS) -buildvcs=false" \
	VIGIL_REAL_CLI_BIN="$bin" VIGIL_CLIS="${VIGIL_CLIS:-pinned}" \
	unshare "${namespaces[@]}" -- sh -c 'ip link set lo up && exec "$@"' sh "${go_test[@]}"
