#!/usr/bin/env bash
# Proves that both ways to install give a vigil that runs its demo and serves
# the dashboard outside the checkout: this machine's release archive, and
# go install from a git URL. The second sees only what is committed.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly version=v0.0.1-check
scratch=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$scratch"' EXIT

die() {
	echo "check-install: $*" >&2
	exit 1
}

from_archive() {
	scripts/release.sh "$version" "$scratch/dist" "$(go env GOOS)/$(go env GOARCH)" >/dev/null
	(cd "$scratch/dist" && shasum -a 256 --check --quiet checksums.txt)
	tar -C "$1" --strip-components 1 -xzf "$scratch"/dist/*.tar.gz
	grep -qx github.com/go-chi/chi/v5 "$1/third-party-licenses.txt"
}

from_git() {
	local module repo=$scratch/repo
	module=$(go list -m)
	go mod download
	git init -q "$repo"
	git archive HEAD | tar -C "$repo" -xf -
	(
		export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$repo.insteadOf" GIT_CONFIG_VALUE_0="https://$module"
		cd "$repo"
		git add --force .
		git -c user.name=check -c user.email=check@example.com commit -qm "$version"
		git tag "$version"
		# A module cache of its own keeps the made-up version out of the real one, which serves the rest.
		cd "$scratch"
		proxy=file://$(go env GOMODCACHE)/cache/download
		GOBIN=$1 GOPROXY=$proxy GOPRIVATE=$module GONOPROXY=$module GOSUMDB=off GOMODCACHE=$scratch/modules CGO_ENABLED=0 \
			go install -modcacherw -trimpath "$module/cmd/vigil@$version"
	)
}

# try WAY installs vigil that way, and uses it as a new user would.
try() {
	local dir=$scratch/$1 url='' token=$RANDOM-a-token-for-this-check-alone-$RANDOM script
	mkdir -p "$dir"/{bin,home,tmp,project}
	"$1" "$dir/bin"
	local vigil=(env -i PATH="$PATH" HOME="$dir/home" TMPDIR="$dir/tmp" VIGIL_TOKEN="$token" "$dir/bin/vigil")
	pushd "$dir/project" >/dev/null
	[[ $("${vigil[@]}" version) == "vigil $version,"* ]] || die "$1: the version is not stamped"
	"${vigil[@]}" demo </dev/null >"$dir/demo.log" 2>&1 || die "$1: the demo failed: $(cat "$dir/demo.log")"

	: >"$dir/serve.log"
	"${vigil[@]}" serve --listen 127.0.0.1:0 >>"$dir/serve.log" 2>&1 &
	server=$!
	local deadline=$((SECONDS + 60))
	until url=$(grep -Eo -m1 'http://127\.0\.0\.1:[0-9]+' "$dir/serve.log"); do
		{ ((SECONDS < deadline)) && kill -0 "$server"; } || die "$1: serve gave no address: $(cat "$dir/serve.log")"
		sleep 0.1
	done
	get() { curl --fail --silent --show-error --noproxy '*' --max-time 60 --header "Authorization: Bearer $token" "$url/${1#/}"; }
	script=$(get / | sed -n 's/.*<script[^>]* src="\.\{0,1\}\([^"]*\)".*/\1/p')
	[[ -n $script ]] || die "$1: the page has no script"
	get "$script" | cmp -s - "$OLDPWD/web/dist/${script#/}" || die "$1: $script is not the one in web/dist"
	[[ $(get /api/v1/runs) == *'"status":"completed"'* ]] || die "$1: the API does not list the demo as completed"
	[[ $(get /api/v1/server) == *"\"version\":\"$version\""* ]] || die "$1: the API does not give the version"
	kill "$server"
	wait "$server" || true
	server=
	popd >/dev/null
	echo "check-install: $1 ran the demo and served the dashboard"
}

try from_archive
try from_git
