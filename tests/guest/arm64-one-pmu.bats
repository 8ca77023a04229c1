# SPDX-License-Identifier: BSD-2-Clause
# The kernel's own driver with one PMU over two designs, as on many Snapdragons.
load ../lib/guest
load ../lib/laws

setup_file() {
	guest_boot --arch arm64 --with one-pmu
}

@test "the kernel's MIDR files give two core types" {
	run -0 --separate-stderr guest hstat --topology --format=json
	assert_json '[.core_types[] | [.name, .pmu, .cpus]] ==
		[["A72", "armv8_pmuv3", "2-3"], ["A53", "armv8_pmuv3", "0-1"]]'
}

@test "a loop's instructions go to the core type that ran them" {
	local backend
	for backend in "${BACKENDS[@]}"; do
		count "$backend" --per-core-type -e instructions:u \
			act on 0 loop 100 fork [ on 3 loop 300 ] wait
		assert_backend "$backend"
		assert_json '[.counters[].core_type] == ["A72", "A53"], .counters[].quality == "exact"'
		assert_json '(.counters[0].value | near(300e6; 1)), (.counters[1].value | near(100e6; 1))'
	done
}

@test "a core type that is offline at the start joins in" {
	run -0 --separate-stderr guest_sh <<-'END'
		cpu=/sys/devices/system/cpu/cpu
		echo 0 | tee ${cpu}2/online >${cpu}3/online
		hstat --format=json --per-core-type -e instructions:u \
			sh -c "echo 1 >${cpu}2/online; act on 2 loop 200"
	END
	assert_json '.counters[] | select(.core_type == "A72") | .quality == "exact", (.value | near(200e6; 1))'
}
