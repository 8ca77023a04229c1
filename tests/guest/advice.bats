#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# When the kernel refuses, the advice names the real obstacle, and following it works.

load ../lib/guest

setup_file() {
	guest_boot --copy "$(command -v setpriv)=/usr/local/bin/setpriv"
}

setup() {
	paranoid 3
}

paranoid() {
	guest sysctl -q kernel.perf_event_paranoid="$1"
}

# with CAPABILITIES COMMAND...: as uid 1000, with a list such as +perfmon,+bpf.
with() {
	guest /usr/local/bin/setpriv --reuid 1000 --regid 1000 --clear-groups \
		--inh-caps "$1" --ambient-caps "$1" "${@:2}"
}

# limited DESCRIPTORS COMMAND...
limited() {
	guest sh -c 'ulimit -n $0; exec "$@"' "$@"
}

@test "at Debian's paranoid level 3, the capability to get is CAP_SYS_ADMIN" {
	run -125 guest --user hstat -a -e cycles true
	assert_contains "$output" 'is 3; run as root or with CAP_SYS_ADMIN, or set it: sysctl kernel.perf_event_paranoid=0'
	run -0 with +sys_admin hstat -a -e cycles true
}

@test "a process with CAP_PERFMON is told the highest level that is enough for it" {
	run -125 with +perfmon hstat -a -e cycles true
	assert_contains "$output" 'with CAP_SYS_ADMIN, or set it: sysctl kernel.perf_event_paranoid=2'
	paranoid 2
	run -0 with +perfmon hstat -a -e cycles true
}

@test "root is not told to be root" {
	run -125 guest without-sys-admin hstat -e cycles true
	assert_contains "$output" 'is 3; run with CAP_SYS_ADMIN'
	run -125 guest without-sys-admin hstat -e cycles -b 1 true
	assert_contains "$output" 'run with CAP_SYS_ADMIN'
}

@test "root of a user namespace is told that its capabilities do not count" {
	run -125 guest unshare -r hstat -e cycles true
	assert_contains "$output" 'run outside this user namespace'
}

@test "no sysctl is advised for another user's task" {
	paranoid 2
	run -125 guest --user hstat -e cycles -p 1 true
	assert_contains "$output" "another user's task, or a privileged one; run as root or with CAP_PERFMON"
	run -0 with +perfmon hstat -e cycles -p 1 true
}

@test "a breakpoint in the kernel needs CAP_SYS_ADMIN at any level" {
	paranoid -1
	run -125 guest --user hstat -e mem:0xffffffff81000000:w true
	assert_contains "$output" 'run as root or with CAP_SYS_ADMIN'
	run -0 with +sys_admin hstat -e mem:0xffffffff81000000:w true
}

@test "under a seccomp filter, only a process without CAP_PERFMON is told to add it" {
	run -125 guest --user no-perf-events hstat -e cycles true
	assert_contains "$output" 'add CAP_PERFMON'
	run -125 guest no-perf-events hstat -e cycles true
	assert_contains "$output" 'seccomp filter'
	refute_contains "$output" CAP_
}

@test "BPF asks only for the capability that is missing" {
	paranoid -1
	run -125 with +perfmon hstat -n --off-cpu true
	assert_contains "$output" 'lacks CAP_BPF, which'
	refute_contains "$output" CAP_PERFMON
	run -125 with +bpf hstat -n --off-cpu true
	assert_contains "$output" 'lacks CAP_PERFMON, which'
	refute_contains "$output" CAP_BPF
	run -0 with +bpf,+perfmon hstat -n --off-cpu true
}

@test "too few descriptors: the error has the limit and the need" {
	run -125 limited 16 hstat -a -e cycles,instructions,branches,cs true
	assert_contains "$output" 'the limit is 16 (ulimit -Hn), and the counters alone need 16; raise it, or count less'
	run -125 limited 16 hstat -p 1 -e "$(printf 'cs,%.0s' {1..19})cs" true
	assert_matches "$output" 'need [0-9]+ for each thread; .*--bpf-counters'
}

@test "whichever step runs out of descriptors, the limit is blamed, and not the kernel" {
	local words
	for words in '-n --off-cpu' '--strict --bpf-counters -e cycles' '-I 100 -a -e cycles'; do
		# Prints the limit and the messages of each run that fails, up to the first that works.
		run -0 guest_sh "$words" <<-'END'
			for limit in $(seq 5 99); do
				(ulimit -n $limit; exec hstat $1 -o /dev/null true) 2>said && exit
				echo $limit $(cat said)
			done
			exit 1
		END
		((${#lines[@]} > 3))
		assert_equal "$(grep -Ev '^([0-9]+) .*limit (is|of) \1 ' <<<"$output")" ''
		refute_contains "$output" Linux
	done
}

# There is no way back from lockdown, so this comes last.
@test "lockdown is named, and the kernel's version is not" {
	guest_sh <<-'END'
		mount -t securityfs none /sys/kernel/security
		echo confidentiality >/sys/kernel/security/lockdown
	END
	run -125 guest hstat -n --off-cpu true
	assert_contains "$output" 'kernel lockdown forbids'
	run -0 --separate-stderr guest hstat --format=json --bpf-counters -e cycles true
	assert_json '.backend == "perf", .notices[0].code == "bpf-fallback"'
	guest umount /sys/kernel/security
	run -125 guest hstat -n --off-cpu true
	assert_contains "$output" 'lockdown'
	refute_contains "$output" Linux
}
