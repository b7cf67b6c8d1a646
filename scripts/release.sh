#!/usr/bin/env bash
# Builds the release archives and their checksums.
#
# Usage: scripts/release.sh VERSION DIRECTORY [OS/ARCH]...
#
# By default it builds for Linux, macOS and Windows, on amd64 and arm64.
set -euo pipefail

die() {
	echo "release: $*" >&2
	exit 2
}

(($# >= 2)) || die "give a version and a directory, as in: scripts/release.sh v1.2.3 dist"
version=$1 out=$2
shift 2
[[ $version =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] || die "'$version' is not a version; write it like v1.2.3 or v1.2.3-rc.1"
(($#)) || set -- {linux,darwin,windows}/{amd64,arm64}
[[ $* != *windows/* ]] || command -v zip >/dev/null || die "the archives for Windows need zip; install it"

mkdir -p "$out"
out=$(cd "$out" && pwd)
cd "$(dirname "${BASH_SOURCE[0]}")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# licences prints those of all that is compiled into the binary for $GOOS.
licences() {
	local module dir file
	printf 'Go\n\n' && cat "$(go env GOROOT)/LICENSE" 2>/dev/null || echo 'https://go.dev/LICENSE'
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/vigil | sort -u | while read -r module dir; do
		printf '\n\n%s\n\n' "$module"
		file=$(find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +)
		[[ $file ]] || die "$module has no licence file"
		echo "$file"
	done
	printf '\n\nThe dashboard\n\n' && cat web/dist/licenses.txt
}

archives=()
for target; do
	os=${target%/*} arch=${target#*/}
	name=vigil_${version#v}_${os}_$arch
	mkdir "$stage/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -buildvcs=false -ldflags "-s -w -X main.released=$version" -o "$stage/$name/" ./cmd/vigil
	cp -R README.md CHANGELOG.md config.example.toml docs apparmor "$stage/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch licences >"$stage/$name/third-party-licenses.txt"
	if [[ $os == windows ]]; then
		archive=$name.zip
		(cd "$stage" && zip -qrX "$archive" "$name")
	else
		archive=$name.tar.gz
		COPYFILE_DISABLE=1 tar -C "$stage" -czf "$stage/$archive" "$name"
	fi
	mv "$stage/$archive" "$out"
	archives+=("$archive")
done

sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
cd "$out"
"${sum[@]}" "${archives[@]}" | tee checksums.txt
