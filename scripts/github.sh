#!/usr/bin/env bash
# Runs the real gh against a mock GitHub that keeps to GitHub's published
# schemas. The tests get none of the caller's variables, and no network but loopback.
#
# Usage: scripts/github.sh [PATTERN]    (a pattern for the tests in internal/e2e)
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly gh_version=2.102.0 graphql_version=16.0.0 rest_version=24.0.0
cache=${VIGIL_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vigil-ci}
gh=$cache/gh-$gh_version schemas=$cache/github-schemas-$graphql_version-$rest_version
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [[ ! -e $gh/.complete ]] && command -v micromamba >/dev/null; then
	rm -rf "$gh"
	micromamba create --quiet --yes --prefix "$gh" --override-channels --channel conda-forge "gh=$gh_version"
	touch "$gh/.complete"
fi
program=$(PATH=$gh/bin:$PATH command -v gh) || { echo "github: put gh on PATH, or install micromamba" >&2 && exit 1; }

if [[ ! -d $schemas ]]; then
	npm pack --silent --pack-destination "$scratch" "@octokit/graphql-schema@$graphql_version" "@octokit/openapi@$rest_version" >/dev/null
	mkdir -p "$schemas.partial"
	tar -xzf "$scratch"/octokit-graphql-schema-*.tgz -C "$schemas.partial" --strip-components=1 package/schema.graphql
	tar -xzf "$scratch"/octokit-openapi-*.tgz -C "$schemas.partial" --strip-components=2 package/generated/api.github.com.json
	mv -T "$schemas.partial" "$schemas"
fi

go build -o "$scratch/vigil" ./cmd/vigil
go test -c -tags github -o "$scratch/" ./internal/e2e
enter=(unshare --net)
((EUID == 0)) || enter+=(--map-root-user)
"${enter[@]}" -- sh -c 'ip link set lo up && exec "$@"' sh \
	env -i PATH=/usr/bin:/bin VIGIL_TEST_BINARY="$scratch/vigil" VIGIL_TEST_GH="$program" VIGIL_GITHUB_SCHEMAS="$schemas" \
	"$scratch/e2e.test" -test.parallel $(($(nproc) * 2)) -test.run "${1:-^TestGitHub}" "${@:2}"
