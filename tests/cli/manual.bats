#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# --help and the man page say the same. tests/guest/examples.bats runs the examples.

load ../lib/common

# Each option of --help, as "-e --event" or "--filter".
in_help() {
	"$1" --help | sed -nE 's/^ +((-.), )?(--[a-z-]+).*/\2 \3/p' | sed 's/^ //' | sort -u
}

# The same, from the tags of the section OPTIONS.
in_manual() {
	sed -n '/^\.SH OPTIONS/,/^\.SH /{/^\.T[PQ]/{n;p}}' "$TOP/man/$1.1" | sed 's/\\-/-/g' |
		sed -nE 's/^\.B[RI]? ((-.) ", " )?(--[a-z-]+).*/\2 \3/p' | sed 's/^ //' | sort -u
}

@test "--help and the man page list the same options" {
	in_help hstat | grep -qx -e '-e --event'
	diff <(in_help hstat) <(in_manual hstat)
	[ ! -x "$HSTAT_BUILD/src/hstat-top" ] || diff <(in_help hstat-top) <(in_manual hstat-top)
}

@test "the man page names every environment variable that hstat reads" {
	local name n=0
	while read -r name; do
		sed -n '/^\.SH ENVIRONMENT/,/^\.SH /p' "$TOP/man/hstat.1" | grep -qw "$name" || fail "missing: $name"
		n=$((n + 1))
	done < <(grep -rhoE '(getenv|environment)\("[A-Z_]+"' "$TOP/src" "$TOP/pmu" --include='*.c' |
		cut -d'"' -f2 | grep -vE '^(PATH$|LIBPFM_)' | sort -u)
	((n >= 2))
}
