# SPDX-License-Identifier: BSD-2-Clause
# The kernel's layout, counted: its own tables for Alder Lake, and a made-up tree whose values follow
# from the rig's rule that a code counts its own number each microsecond.
load ../lib/guest
load ../lib/tables

setup_file() {
	local made_up=$BATS_FILE_TMPDIR/made-up/x86 real=$BATS_FILE_TMPDIR/real/x86 tables
	tables=$(kernel_tables)
	mkdir -p "$made_up/alderlake" "$real"
	echo 'GenuineIntel-6-97,v1,alderlake,core' | tee "$real/mapfile.csv" >"$made_up/mapfile.csv"
	cp -r "$tables/x86/alderlake" "$real"
	hstat-get-events -q --arch x86 --dir "$BATS_FILE_TMPDIR/installed" "$real"
	make_up_tree >"$made_up/alderlake/tree.json"
	# With this many counters, the made-up tree needs no multiplexing.
	guest_boot --pmus 'cpu_core:0-1:4000:2000:12;cpu_atom:2-3:2000:500:12' --copy "$BATS_FILE_TMPDIR/installed=/usr/local/share/hstat/pmu-events" --copy "$made_up=/made-up"
}

# Each node is the share of one code in the code 0x64, so in percent it is the first code's number.
make_up_tree() {
	jq -n 'def node(name; level; parent; code; limit): {
			MetricName: "tma_\(name)", Unit: "cpu_core", ScaleUnit: "100%",
			MetricExpr: "cpu_core@event\\=\(code)@ / cpu_core@event\\=100@",
			MetricGroup: "TopdownL\(level);tma_\(parent)_group", BriefDescription: "About \(name).",
			MetricThreshold: "tma_\(name) > \(limit) & tma_\(parent) > 0.1"};
		def known(name; limit): {MetricGroup: "TopdownL2;tma_backend_bound_group", MetricName: "tma_\(name)", Unit: "cpu_core", ScaleUnit: "100%",
			MetricExpr: "1", MetricThreshold: "tma_\(name) > \(limit)"};
		[known("memory_bound"; 0.15),
			node("l1_bound"; 3; "memory_bound"; 45; 0.5), node("l2_bound"; 3; "memory_bound"; 12; 0.05),
			node("dram_bound"; 3; "memory_bound"; 31; 0.1), node("divider"; 3; "core_bound"; 90; 0.2),
			node("mem_latency"; 4; "dram_bound"; 120; 0.1), node("lock_latency"; 4; "l1_bound"; 70; 0.2),
			{MetricName: "share", MetricGroup: "PipelineL9", ScaleUnit: "100%slots",
				MetricExpr: "cpu@event\\=120@ / cpu@event\\=100@"},
			{MetricName: "apart", MetricConstraint: "NO_GROUP_EVENTS", MetricExpr: "cpu@event\\=50@ / cpu@event\\=100@"},
			{MetricName: "typical", MetricExpr: "min(cpu@event\\=50@R, 4) * cpu@event\\=50@ / cpu@event\\=100@"},
			{MetricName: "ticks", MetricExpr: "ref\\-cycles / TSC * #system_tsc_freq"}]'
}

PATH_OF='def path_of(pmu): .bottlenecks[] | select(.pmu == pmu);'

@test "installed tables give each core type its own code and metrics" {
	run -0 --separate-stderr guest hstat --format=json -a -e baclears.any -M tma_info_thread_ipc,IPC sleep 0.2
	assert_json 'counter("baclears.any"; "cpu_core") | .raw * 1000 / .running_ns | near(352; 3)'
	assert_json 'counter("baclears.any"; "cpu_atom") | .raw * 1000 / .running_ns | near(486; 3)'
	assert_json 'metric("tma_info_thread_ipc"; "cpu_core").value | near(2; 1)'
	assert_json 'metric("ipc"; "cpu_atom") | .unit == "insn per cycle"'
}

@test "the kernel's formulas agree with the built-in ones, and reach level 3 on both core types" {
	run -0 --separate-stderr guest hstat --format=json -a -M vendor:tma_backend_bound,vendor:tma_retiring sleep 0.2
	assert_json '(metric("vendor:tma_backend_bound"; "cpu_core").value | near(30; 2)),
		(metric("vendor:tma_backend_bound"; "cpu_atom").value | near(55; 2)),
		(metric("vendor:tma_retiring"; "cpu_atom").value | near(15; 2))'
	run -0 --separate-stderr guest hstat --format=json -a --topdown=auto -r 3 sleep 0.1
	assert_schema
	assert_json "$PATH_OF"'path_of("cpu_core", "cpu_atom").path[0].name == "tma_backend_bound"'
	output=${lines[2]}
	assert_json '[.metrics[] | select(.level == 3).pmu] | unique == ["cpu_atom", "cpu_core"]'
}

@test "--topdown=auto follows the largest node that is over its threshold" {
	run -0 --separate-stderr guest hstat --event-dir /made-up --format=json -a --topdown=auto sleep 0.3
	# Retiring is larger than the back end, and l1 than dram, but neither is over its threshold.
	assert_json "$PATH_OF"'path_of("cpu_core") | .goes_deeper,
		[.path[].name] == ["tma_backend_bound", "tma_memory_bound", "tma_dram_bound"],
		(.path[2] | .description == "About dram_bound." and (.value | near(31; 3)))'
	assert_json '[metric("tma_l1_bound", "tma_l2_bound"; "cpu_core").over_threshold] == [false, true]'
	run -0 guest hstat --event-dir /made-up -a --topdown=auto --td-level 4 sleep 0.3
	assert_matches "$output" 'cpu_core  backend ~?30% > memory ~?18% > dram ~?31% > mem_latency !1[12][0-9]%'
	assert_contains "$output" "About mem_latency."
	assert_matches "$output" 'cpu_atom  backend ~?5[456]%'
	run -0 guest hstat --event-dir /made-up -a --per-core-type --topdown=auto sleep 0.1
	assert_matches "$output" 'P cpu_core  backend 30% > memory 18% > dram 31%'
}

@test "with -r, each run measures only the children of the last run's node" {
	run -0 --separate-stderr guest_sh <<-'END'
		rm -f runs
		hstat --event-dir /made-up --format=json -o out -a --topdown=auto -r 9 sh -c 'echo >>runs; sleep 0.1'
		[ "$(wc -l <runs)" = 4 ]
		cat out
	END
	assert_schema
	assert_equal "$(json '[.metrics[] | select(.pmu == "cpu_core" and .level).name | ltrimstr("tma_")] | sort | join(" ")')" \
		"$(printf '%s\n' 'backend_bound bad_speculation frontend_bound retiring' 'core_bound memory_bound' \
			'dram_bound l1_bound l2_bound' mem_latency)"
	assert_equal "$(json "$PATH_OF"'path_of("cpu_core") | "\(.path | length) \(.goes_deeper)"' | xargs)" \
		"1 true 2 true 3 true 4 false"
	run -0 guest hstat --event-dir /made-up -a --topdown=auto -r 2 sleep 0.1
	assert_matches "$output" 'cpu_core  backend 30% > memory 18% > \.\.\.'
	run -3 --separate-stderr guest hstat --event-dir /made-up --format=json -a --topdown=auto -r 3 sh -c 'sleep 0.1; exit 3'
	assert_equal "${#lines[@]}" 1
}

@test "a vendor's share, constraint, typical latency and TSC are all heeded" {
	run -0 --separate-stderr guest hstat --event-dir /made-up --format=json -a -M share,typical,ticks sleep 0.2
	assert_json '(metric("share"; "cpu_core").quality == "incomplete"), any(.notices[]; .code == "out-of-range")'
	assert_json 'metric("typical"; "cpu_core") | .quality == "estimated" and (.value | near(2; 2))'
	# The rig's reference cycles tick at 1 GHz, on however many CPUs.
	assert_json 'metric("ticks"; "cpu_core", "cpu_atom").value | near(1e9; 2)'
	run -0 guest hstat --event-dir /made-up --explain -a -M typical true
	assert_contains "$output" "operands of typical"
	run -0 guest hstat --event-dir /made-up --explain -a -M apart true
	refute_contains "$output" "operands of"
}
