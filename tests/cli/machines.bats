# SPDX-License-Identifier: BSD-2-Clause
# Discovery, on each machine of tests/machines.
load ../lib/common
load ../machines/machines

@test "each machine has the topology that is written beside it" {
	local file name
	for file in "$TOP"/tests/machines/*.txt; do
		name=$(basename "$file" .txt)
		use_machine "$name"
		run -0 --separate-stderr hstat --topology
		# Whether BPF loads, the vendor's data and libpfm4's tables, depend on the host.
		sed -E '/^(BPF counters|Vendor data)/d; /^CORE PMU/,/^$/s/  +(LIBPFM4 TABLE|[^ ]+)$//' <<<"$output" |
			diff -u "${file%.txt}.topology" -
	done
}

@test "real machines have the core types that their facts give" {
	local file
	for file in "$TOP"/tests/machines/types/*.txt; do
		use_machine "types/$(basename "$file" .txt)"
		run -0 --separate-stderr hstat --topology --format=json
		assert_equal "$(json '[.core_types[] | "\(.name) \(.cpus) \(.pmu) \(.design)"] | join("; ")')" \
			"$(sed -n 's/^# Types: //p' "$file" | paste -sd ' ')"
	done
	assert_schema
}

@test "offline CPUs and holes show in the topology" {
	use_machine rk3588 sys/devices/system/cpu/online:0,2-3
	run -0 --separate-stderr hstat --topology --format=json
	assert_json '[.pmus[] | [.name, .cpus]] == [["armv8_cortex_a55", "0,2-3"], ["armv8_cortex_a76", ""]]'
}

@test "a damaged sysfs file is an error that names it" {
	use_machine rig sys/bus/event_source/devices/cpu_atom/cpus:3-2
	run -125 hstat --topology
	assert_contains "$output" cpu_atom/cpus
}
