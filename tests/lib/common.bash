# SPDX-License-Identifier: BSD-2-Clause
# What every bats file needs: `load ../lib/common`. CONTRIBUTING.md lists the helpers.
# shellcheck shell=bash disable=SC2154 # bats's run sets output and stderr

bats_require_minimum_version 1.5.0

TOP=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
: "${HSTAT_BUILD:=$TOP/build}"
export TOP HSTAT_BUILD
export PATH=$HSTAT_BUILD/src:$HSTAT_BUILD/tests/tools:$PATH
# What tests/rig/get-servers has unpacked.
PATH+=$(printf :%s "${XDG_CACHE_HOME:-$HOME/.cache}"/hstat-rig/servers/{root/usr,actionlint}/bin)
unset HSTAT_OPTIONS HSTAT_SYSFS HSTAT_EVENT_DIR
# What this machine has installed is no part of any test, and scripts/run downloads nothing.
export HSTAT_DATA_PATH=

# fail LINE...
fail() {
	printf '%s\n' "$@" >&2
	return 1
}

assert_equal() {
	[[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# assert_contains TEXT PART
assert_contains() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# refute_contains TEXT PART
refute_contains() {
	[[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

# assert_matches TEXT REGEX
assert_matches() {
	[[ $1 =~ $2 ]] || fail "expected to match: $2" "got: $1"
}

# near VALUE WANT PERCENT
near() {
	jq -n -e -L "$TOP/tests/lib" --argjson value "$1" --argjson want "$2" --argjson percent "$3" \
		'include "helpers"; $value | near($want; $percent)' >/dev/null ||
		fail "expected $2 within $3%, got '$1'"
}

# json FILTER [JQ_OPTION]...: jq -r on $output, with the functions of helpers.jq.
json() {
	jq -r -L "$TOP/tests/lib" "${@:2}" "include \"helpers\"; $1" <<<"$output"
}

# assert_json FILTER [JQ_OPTION]...: for each document in $output, FILTER gives at least one
# result, and only true. With -s, the documents come as one array.
assert_json() {
	local verdicts
	if ! verdicts=$(json "[$1] | length > 0 and all(. == true)" "${@:2}") ||
		[[ -z $verdicts || $verdicts == *false* ]]; then
		fail "not true: $1" "it gave: $(json "[$1]" -c "${@:2}")" "of: $output"
	fi
}

# assert_schema [TEXT [NAME]]: each line of TEXT, or of $output, follows schema/NAME.schema.json.
assert_schema() {
	local dir document files=()
	dir=$(mktemp -d "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/schema.XXXXXX")
	# Documents are kept as they are: jq would round large integers.
	while IFS= read -r document; do
		files+=(-i "$dir/${#files[@]}")
		printf '%s\n' "$document" >"${files[-1]}"
	done <<<"${1-$output}"
	PATH=/usr/bin:$PATH jsonschema "${files[@]}" "$TOP/schema/${2:-hstat}.schema.json" ||
		fail "does not follow the schema: ${1-$output}"
}

# wait_until COMMAND...: try for a minute.
wait_until() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || fail "never came true: $*" || return
		sleep 0.05
	done
}

# unavailable WHY: skip for want of something that scripts/test provides. In CI that is a failure.
unavailable() {
	[[ ${CI-} != true ]] || fail "may not be skipped in CI: $1" || return
	skip "$1"
}

# need PROGRAM...
need() {
	local program
	for program; do
		type -P "$program" >/dev/null || unavailable "$program is not installed" || return
	done
}

# The rest skip even in CI: they depend on the host's kernel and on who runs the tests.

need_root() {
	((EUID == 0)) || skip "needs root"
}

# For a test of memory use, or of anything else that ASan changes.
need_plain_build() {
	[[ ! ${ASAN_OPTIONS-} ]] || skip "not under ASan"
}

# LeakSanitizer refuses to work under ptrace.
strace() {
	ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0 command strace "$@"
}

need_bpf() {
	grep -q '^#define HAVE_BPF' "$HSTAT_BUILD/config.h" || skip "built with --disable-bpf"
	need_root
}

# Where tracefs is not mounted, each hstat of this test gets it in a mount namespace of its own.
need_tracepoints() {
	local tracefs=/sys/kernel/tracing wrapper=$BATS_TEST_TMPDIR/with-tracefs/hstat
	[[ ! -r $tracefs/events ]] || return 0
	unshare -m mount -t tracefs tracefs $tracefs 2>/dev/null || skip "cannot mount tracefs"
	mkdir -p "${wrapper%/*}"
	cat >"$wrapper" <<-END
		#!/bin/sh
		exec unshare -m sh -c 'mount -t tracefs tracefs $tracefs && exec "\$@"' sh \\
			"$HSTAT_BUILD/src/hstat" "\$@"
	END
	chmod +x "$wrapper"
	PATH=${wrapper%/*}:$PATH
}

# Makes LC_ALL=de_DE.UTF-8 usable in this test: a decimal comma, and points between thousands.
need_comma_locale() {
	export LOCPATH=$BATS_SUITE_TMPDIR/locales
	[[ ! -d $LOCPATH/de_DE.UTF-8 ]] || return 0
	[[ -e /usr/share/i18n/locales/de_DE ]] || unavailable "locales is not installed" || return
	mkdir -p "$LOCPATH"
	localedef -i de_DE -f UTF-8 "$LOCPATH/de_DE.UTF-8"
}
