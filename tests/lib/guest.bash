# SPDX-License-Identifier: BSD-2-Clause
# Drive one live guest from a bats file: `load ../lib/guest`. CONTRIBUTING.md has an example.
# shellcheck shell=bash

# shellcheck source=common.bash
. "${BASH_SOURCE[0]%/*}/common.bash"

: "${HSTAT_ARM64_BUILD:=$HSTAT_BUILD/arm64}"

rig() {
	"$TOP/tests/rig/guest" "$1" "$BATS_FILE_TMPDIR/guest" "${@:2}"
}

# guest_boot [RIG_OPTION]...: in setup_file, or in a test to replace the guest with another.
guest_boot() {
	local build=$HSTAT_BUILD copies=(--copy "$TOP/tests/lib/prelude.sh=/prelude.sh") program
	[[ " $* " != *" --arch arm64 "* ]] || build=$HSTAT_ARM64_BUILD
	for program in "$build"/src/hstat{,-exporter,-top} "$build"/tests/tools/*; do
		[[ ! -f $program || ! -x $program ]] || copies+=(--copy "$program")
	done
	rig stop && rig start "${copies[@]}" "$@"
}

# A file that has its own teardown_file must call this.
guest_stop() {
	rig stop
}

teardown_file() {
	guest_stop
}

# guest_sh [--user] [ARG]... <SCRIPT: run it under `set -e`, as root or as uid 1000.
guest_sh() {
	local user=root arg words=''
	if [[ ${1-} == --user ]]; then
		user=user
		shift
	fi
	for arg; do
		words+=" '${arg//\'/\'\\\'\'}'"
	done
	{
		printf '%s' ". /prelude.sh; set -e --$words; "
		cat
	} | rig exec "$user" "${GUEST_TIMEOUT:-120}"
}

# guest [--user] COMMAND [ARG]...
guest() {
	guest_sh "$@" <<<'"$@"'
}

# guest_get GUEST_PATH FILE
guest_get() {
	guest cat "$1" >"$2"
}

# guest_put FILE GUEST_PATH: for small files. Give large ones to guest_boot with --copy.
guest_put() {
	guest_sh "$2" "$(stat -c %a "$1")" <<-END
		base64 -d >"\$1" <<DATA
		$(base64 "$1")
		DATA
		chmod "\$2" "\$1"
	END
}
