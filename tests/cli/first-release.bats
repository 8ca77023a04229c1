# SPDX-License-Identifier: BSD-2-Clause
# What users could type and save with the first release still works.
load ../lib/common
load ../machines/machines

CASES=$TOP/tests/saved/options-0.1.0.txt

# try STATUS PATTERN [@MACHINE] ARG...: prints what is wrong.
try() (
	local want=$1 pattern=$2 status=0 said
	shift 2
	[[ $1 != @* ]] || { use_machine "${1#@}" && shift; }
	hstat "$@" </dev/null 2>&1 | cat >said
	status=${PIPESTATUS[0]} said=$(<said)
	((status == want)) && { [[ $said =~ $pattern ]] || grep -qE -- "$pattern" said; } ||
		echo "hstat $*: status $status, and not '$pattern' in: ${said:0:300}"
)

@test "a command line for each option of the first release gives what it gave" {
	need_root
	need_bpf
	need_tracepoints
	local status pattern line words
	cd "$BATS_TEST_TMPDIR"
	echo '{"metrics": [{"name": "twice", "expr": "(cs + 1) / (cs + 1)"}]}' >metrics.json
	echo '/bin/true; /bin/true; :' >two
	printf '#!/bin/sh\nbasename $0 >&2\n' | tee before >after
	chmod +x before after
	cp "$TOP/tests/saved/version-1.json" SAVED
	while IFS='|' read -r status pattern line; do
		read -r pattern <<<"${pattern//PID/$$}"
		read -ra words <<<"${line//PID/$$}"
		try "$status" "$pattern" "${words[@]}" || true
	done < <(grep -v '^#' "$CASES") >wrong
	assert_equal "$(<wrong)" ''
}

@test "those command lines leave out no option that the first release listed" {
	local name names
	names=$(sed -n '/^static const char \*const generations/,/warmup/p' "$TOP/src/cli/option_history.c" |
		grep -o '^	"[a-z -]*' | tr -d '\t"')
	assert_contains "$names" off-cpu-thresh
	for name in $names; do
		# The rest were refused, or belong to the exporter or to `perf list`.
		[[ $name =~ ^(iostat|metric-no-.*|percore-show-thread|record-tpebs|smi-cost|transaction)$ ||
			$name =~ ^(client-timeout|forget|listen|refresh|json|(no-|long-)?desc|details)$ ]] ||
			grep -qE -- " --(no-)?${name#no-}[ =]| --$name$" "$CASES" || fail "no line has --$name"
	done
}
