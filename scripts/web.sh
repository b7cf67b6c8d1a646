#!/usr/bin/env bash
# Checks the dashboard's page: types, lint, that the generated types and web/dist
# are current, and the browser tests. It installs what it needs on Debian or Ubuntu.
#
# Usage: scripts/web.sh [TEST FILE]...    such as test/gates.test.ts
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../web"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [[ -z ${CHROMIUM:-} ]] && ! command -v google-chrome chromium chromium-browser >/dev/null; then
	as_root=()
	((EUID == 0)) || as_root=(sudo)
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium
fi

if ! cmp -s package-lock.json node_modules/.installed-lock; then
	npm ci --prefer-offline --ignore-scripts
	npm run --silent postinstall
	cp package-lock.json node_modules/.installed-lock
fi

# TestThePageHasTheCurrentSchema, in dashboard/, compares the schema itself with the Go types.
if ! npm run --silent schema-to-ts | diff src/api/generated.ts -; then
	echo "web/src/api/generated.ts is stale: run 'npm run generate' in web/ and commit the result" >&2
	exit 1
fi
npm run --silent types
npm run --silent lint

npm run --silent build -- --outDir "$scratch/dist" --emptyOutDir --logLevel warn
if ! diff -rq dist "$scratch/dist"; then
	echo "web/dist is stale: run 'npm run build' in web/ and commit the result" >&2
	exit 1
fi

go build -o "$scratch/vigil" ../cmd/vigil
(($#)) || set -- test/*.test.ts
VIGIL_BINARY=$scratch/vigil npm test --silent -- "$@"
