#!/usr/bin/env bash
# Prints the GOFLAGS for a Windows build that runs under Wine. The linter uses
# them too, so that Windows is compiled only once.
set -euo pipefail

dir=${VIGIL_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vigil-ci}/wine
mkdir -p "$dir"
dir=$(realpath "$dir")

# Wine 8 answers the modern way of deleting a file with an error that Go does not
# expect, so Go is built to use the older way, which it has for older systems.
echo 'package windows; func init() { TestDeleteatFallback = true }' >"$dir/fallback.go"
printf '{"Replace":{"%s/src/internal/syscall/windows/wine.go":"%s/fallback.go"}}' "$(go env GOROOT)" "$dir" >"$dir/overlay.json"
echo "$(go env GOFLAGS) -buildvcs=false -overlay=$dir/overlay.json"
