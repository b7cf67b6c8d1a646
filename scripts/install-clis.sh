#!/usr/bin/env bash
# Installs the pinned agent CLIs that the real-CLI tests drive, and prints the
# directory that holds their commands, a Node.js to run them, and PowerShell.
#
# Usage: scripts/install-clis.sh [claude|codex|dsh|gemini|opencode]...
#
# VIGIL_CLIS=oldest takes the oldest versions that vigil accepts instead, from
# scripts/clis/oldest/, and VIGIL_CLIS=latest the day's newest releases.
#
# Each CLI lands in a directory keyed by its lock file under scripts/clis/, and
# appears there only when complete. No package's install script is run: some of
# them start the CLI, which belongs inside the test namespace.
set -euo pipefail

readonly node_version=24.16.0 powershell_version=7.6.6
pins=$(cd "$(dirname "${BASH_SOURCE[0]}")/clis" && pwd)
cache=${VIGIL_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vigil-ci}
versions=${VIGIL_CLIS:-pinned}
mkdir -p "$cache/cli-bin-$versions"
cache=$(cd "$cache" && pwd)
bin=$cache/cli-bin-$versions

die() {
	echo "install-clis: $*" >&2
	exit 1
}

[[ $versions =~ ^(pinned|oldest|latest)$ ]] || die "set VIGIL_CLIS to pinned, oldest or latest"

case $(uname -sm) in
"Linux x86_64") platform=linux-x64 ;;
"Linux aarch64") platform=linux-arm64 ;;
*) die "the real-CLI tests need Linux on x86-64 or arm64" ;;
esac

# link TARGET NAME replaces a command in one step, as tests may be using it.
link() {
	[[ -x $1 ]] || die "$1 is missing or not executable"
	[[ $(readlink "$bin/$2") != "$1" ]] || return 0
	ln -sfn "$1" "$bin/.$2.$$"
	mv -fT "$bin/.$2.$$" "$bin/$2"
}

# from_conda DIR PACKAGE...
from_conda() {
	(
		flock 9
		# A conda prefix cannot be moved, so a stamp marks it complete.
		[[ ! -e $1/.complete ]] || exit 0
		echo "install-clis: installing ${*:2}" >&2
		rm -rf "$1"
		micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
		touch "$1/.complete"
	) 9>"$1.lock"
}

install_node() {
	local major dir=$cache/node-$node_version
	major=$(node -p 'parseInt(process.versions.node)' 2>/dev/null) || major=0
	if ((major >= 24)); then
		link "$(node -p process.execPath)" node
		return
	fi
	[[ -e $dir/.complete ]] || command -v micromamba >/dev/null || die "put Node.js 24 or later on PATH, or install micromamba"
	from_conda "$dir" "nodejs=$node_version"
	link "$dir/bin/node" node
}

# These are optional: their tests skip without them.
install_extras() {
	local dir=$cache/powershell-$powershell_version
	command -v micromamba >/dev/null && [[ $platform == linux-x64 ]] || return 0
	from_conda "$dir" "powershell=$powershell_version"
	link "$dir/powershell/pwsh" pwsh
	# Apart from the rest, or every CLI would find them and change its ways.
	from_conda "$cache/sandbox-tools" bubblewrap socat
	[[ -e $bin/sandbox ]] || link "$cache/sandbox-tools/bin" sandbox
}

# program NAME is the path of a CLI's executable inside its node_modules.
program() {
	case $1 in
	claude) echo "@anthropic-ai/claude-code-$platform/claude" ;;
	opencode) echo "opencode-$platform/bin/opencode" ;;
	*) echo ".bin/$1" ;;
	esac
}

# package NAME is its name in npm.
package() {
	case $1 in
	claude) echo @anthropic-ai/claude-code ;;
	codex) echo @openai/codex ;;
	dsh) echo @deepseek-ai/dsh ;;
	gemini) echo @google/gemini-cli ;;
	opencode) echo "opencode-$platform" ;;
	esac
}

install_cli() {
	local name=$1 pin=$pins/$1 dir
	[[ $versions != oldest || ! -d $pins/oldest/$name ]] || pin=$pins/oldest/$name
	dir=$cache/$name-$(cat "$pin/package.json" "$pin/package-lock.json" | sha256sum | cut -c1-12)
	[[ $versions != latest ]] || dir=$cache/$name-$(date +%F)
	(
		flock 9
		[[ ! -d $dir ]] || exit 0
		command -v npm >/dev/null || die "npm is not on PATH; install Node.js"
		echo "install-clis: installing $name" >&2
		rm -rf "$dir.partial"
		mkdir "$dir.partial"
		if [[ $versions == latest ]]; then
			install=(install "$(package "$name")@latest")
		else
			install=(ci --legacy-peer-deps)
			cp "$pin/package.json" "$pin/package-lock.json" "$dir.partial"
		fi
		npm --prefix "$dir.partial" "${install[@]}" --ignore-scripts --no-audit --no-fund --loglevel=error >&2
		# npm carries on when an optional package fails, and the native binaries are optional.
		[[ -x $dir.partial/node_modules/$(program "$name") ]] || die "npm did not deliver the $name executable"
		mv -T "$dir.partial" "$dir"
	) 9>"$dir.lock"
	link "$dir/node_modules/$(program "$name")" "$name"
}

(($#)) || set -- claude codex opencode gemini dsh
for name; do
	[[ -f $pins/$name/package.json ]] || die "unknown CLI '$name'; choose from claude, codex, dsh, gemini, opencode"
done
for name; do
	install_cli "$name"
done
install_node
install_extras
echo "$bin"
