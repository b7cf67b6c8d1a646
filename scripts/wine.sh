#!/usr/bin/env bash
# Runs Windows builds of the tests under Wine, in a namespace whose only network
# is loopback, with none of the caller's variables.
#
# Usage: scripts/wine.sh [go test arguments] | --list
#
# By default it tests the packages below. Name others by a path that starts with "./".
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

packages=(./harness/config/agentenv ./harness/job/{checks,runner} ./internal/confine/{policy,relay} ./internal/git/checkpoint ./internal/sys/{awake,nofollow,paths,proc,shell} ./runtree ./supervisor ./cmd/vigil ./adapters/...)
for argument; do
	[[ $argument != ./* ]] || packages=()
done
[[ ${1-} != --list ]] || exec printf '%s\n' "${packages[@]}"

cache=${VIGIL_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vigil-ci}/wine
mkdir -p "$cache/home"
cache=$(realpath "$cache")
# One at a time, as each ends every process of the prefix when it is done.
exec 9>"$cache/lock"
flock 9

# Wine hands its output on to the consoles that it starts, so on a pipe go test would wait for those too.
cat >"$cache/home/run" <<'END'
#!/bin/sh
log=$(mktemp)
trap 'cat "$log"; rm "$log"' EXIT
wine "$@" >"$log" 2>&1
END
chmod +x "$cache/home/run"

# Wine 8 answers the modern way of deleting a file with an error that Go does not
# expect, so Go is built to use the older way, which it has for older systems.
echo 'package windows; func init() { TestDeleteatFallback = true }' >"$cache/fallback.go"
printf '{"Replace":{"%s/src/internal/syscall/windows/wine.go":"%s/fallback.go"}}' "$(go env GOROOT)" "$cache" >"$cache/overlay.json"

inside() {
	ip link set lo up
	trap 'wineserver -k; wineserver -w' EXIT
	if [[ ! -e $WINEPREFIX/ready ]]; then
		wineboot --init 2>/dev/null
		# Go takes its random bytes from a library that Wine 8 lacks. This one forwards to one that it has.
		printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$WINEPREFIX/prng.def"
		ld -m i386pep --shared -e 0 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" "$WINEPREFIX/prng.def"
		wineserver -w
		touch "$WINEPREFIX/ready"
	fi
	# Started here, Wine's own services stay up, and hold no test's output open.
	wineserver -p
	wine cmd /c exit >/dev/null 2>&1
	go build -o "$WINEPREFIX/drive_c/windows/git.exe" ./internal/sys/ostest/gitbridge
	"$HOME/gitbridge" go test -exec "$HOME/run" -count=1 -timeout=10m "$@"
}

go mod download
go build -o "$cache/home/gitbridge" ./internal/sys/ostest/gitbridge
namespaces=(--net)
((EUID == 0)) || namespaces+=(--user --map-root-user)

env -i \
	PATH="$(go env GOROOT)/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin" HOME="$cache/home" LANG=C.UTF-8 \
	GOOS=windows GOARCH=amd64 GOCACHE="$(go env GOCACHE)" GOMODCACHE="$(go env GOMODCACHE)" \
	GOPROXY=off GOTOOLCHAIN=local GOFLAGS="$(go env GOFLAGS) -buildvcs=false -overlay=$cache/overlay.json" \
	WINEPREFIX="$cache/prefix" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=' \
	unshare "${namespaces[@]}" -- bash -euc "$(declare -f inside)"'; inside "$@"' bash "${packages[@]}" "$@" 9>&-
