#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause
# Real kernels on which hstat's BPF programs cannot load.

load ../lib/guest

# falls_back WHY: --topology foresees it, and each kind of target is counted without BPF.
falls_back() {
	local target
	run -0 guest hstat --topology
	assert_contains "$output" "$1"
	for target in -i -a '-a -G /'; do
		# shellcheck disable=SC2086
		run -0 --separate-stderr guest hstat --format=json --bpf-counters -e cycles $target true
		assert_json '.backend == "perf", total("cycles").value > 0'
		assert_json '.notices[] | select(.code == "bpf-fallback").message | contains($why)' --arg why "$1"
	done
}

@test "Linux 5.10 is called too old" {
	guest_boot --arch arm64 --kernel bullseye/5.10
	falls_back 'this kernel is too old'
	run -125 guest hstat -n --off-cpu true
	assert_contains "$output" 'need Linux 5.18'
}

@test "Debian's 6.12 that withholds a helper is not" {
	guest_boot --arch arm64 --kernel 6.12
	falls_back 'refuses bpf_perf_event_read_value'
}
