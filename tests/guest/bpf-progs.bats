# SPDX-License-Identifier: BSD-2-Clause
# -b: counting inside other BPF programs.
load ../lib/bpf

setup_file() {
	bpf_boot
	guest bpf-subject load /sys/fs/bpf
}

# A line for each program and core type in $output, with its runs.
runs() {
	json '[.counters[] | select(.id == 0) | "\(.prog) \(.pmu) \(.runs)"] | sort[]'
}

@test "by id, name and pinned path, several at once, with exact runs on every CPU" {
	run -0 --separate-stderr scene <<-'END'
		quick=/sys/fs/bpf/quick slow=/sys/fs/bpf/slow
		launch ids -b "$(bpf-subject id $quick),$(bpf-subject id $slow)" -e cycles,instructions
		launch names -b quick,slow_with_a_long_name,$quick -e cycles,instructions
		launch pins -b $quick,$slow -e cycles,instructions
		ready ids names pins
		same "$(simpmu open)" 8
		for cpu in 0 1 2 3; do
			bpf-subject run $quick $cpu $((10 ** cpu))
			bpf-subject run $slow $cpu $((cpu + 1))
		done
		finish ids names pins
	END
	expected='quick cpu_atom 1100
quick cpu_core 11
slow_with_a_long_name cpu_atom 7
slow_with_a_long_name cpu_core 3'
	assert_equal "$(runs)" "$expected"$'\n'"$expected"$'\n'"$expected"
	assert_schema
}

@test "figures for each run and core type" {
	run -0 --separate-stderr guest hstat --format=json -b /sys/fs/bpf/slow -e cycles,instructions \
		sh -c 'for cpu in 1 2; do bpf-subject run /sys/fs/bpf/slow $cpu 20 5000000; done'
	assert_json 'metric("ipc"; "cpu_core").value | near(2; 2)'
	assert_json 'metric("ipc"; "cpu_atom").value | near(0.5; 2)'
	# A run takes 5 ms or more, at 4 and at 2 GHz, and all of them take less than the command.
	assert_json '[metric("per_run"; "cpu_core", "cpu_atom") | select(.event == "cycles").value]
		| .[0] >= 20e6 and .[1] >= 10e6'
	assert_json '([counter("cycles"; "cpu_core", "cpu_atom").enabled_ns] | add) < .elapsed_ns'
	assert_json 'counter("cycles"; "cpu_core").value / 20
		== (metric("per_run"; "cpu_core") | select(.event == "cycles").value)'
}

@test "a figure for each run divides by the runs that had a counter" {
	# Six events share three counters. Each counts about 4,100 in a microsecond.
	run -0 --separate-stderr guest hstat --format=json -b /sys/fs/bpf/slow -C 2 \
		-e r1001,r1002,r1003,r1004,r1005,r1006 bpf-subject run /sys/fs/bpf/slow 2 1000 500000
	assert_json '.counters[] | .runs == 1000 and .coverage < 0.9'
	assert_json '[.metrics[] | select(.name == "per_run").value] | length == 6 and min > 4097 * 500 * 0.9'
}

@test "-r, and every format" {
	run -0 --separate-stderr guest hstat --format=json -r 2 -b quick -C 2 -e cycles \
		bpf-subject run /sys/fs/bpf/quick 2 10
	assert_equal "$(runs)" 'quick cpu_atom 10'
	for format in --format={text,csv,prometheus} '-x,' -j; do
		run -0 guest hstat "$format" -b quick,slow_with_a_long_name -C 2 -e cycles \
			bpf-subject run /sys/fs/bpf/quick 2 10
		assert_matches "$output" 'quick.*cpu_atom|cpu_atom.*quick'
	done
}

@test "intervals add up to the runs, even as reports interrupt them" {
	run -0 --separate-stderr guest hstat --format=json -I 20 -b quick -C 2 -e cycles \
		sh -c 'for cpu in 0 2; do bpf-subject run /sys/fs/bpf/quick $cpu 5000; done'
	assert_json 'map(.counters[].runs) | add == 5000' -s
}

@test "an offline CPU in the middle is skipped, and counted once it returns" {
	run -0 --separate-stderr scene <<-'END'
		set_online 1 0
		start watch -b quick -e '{cycles,instructions}'
		bpf-subject run /sys/fs/bpf/quick 0 1
		bpf-subject run /sys/fs/bpf/quick 3 20
		bring_back 1 watch
		bpf-subject run /sys/fs/bpf/quick 1 300
		finish watch
	END
	assert_equal "$(runs)" $'quick cpu_atom 20\nquick cpu_core 301'
	assert_json '.counters[].coverage == 1'
}

@test "failures name their cause" {
	refused() {
		run -125 guest hstat "${@:2}" true
		assert_contains "$output" "$1"
	}
	refused 'has no BTF' -b bare
	refused 'no BPF program has the id 99999' -b quick,99999
	refused 'no BPF program has the id 99999999999999999999999' -b 99999999999999999999999
	refused "no BPF program is named 'slow_with_a_long_nose'" -b slow_with_a_long_nose
	refused 'is not a program' -b /sys/fs/bpf/map
	refused 'No such file' -b /sys/fs/bpf/none
	refused 'empty item' -b quick,
	refused 'r1004' -b quick -C 2 -e '{r1001,r1002,r1003,r1004}'
}

@test "a program that the kernel will not put fentry on" {
	run -0 scene <<-'END'
		start inner -b quick -e cycles
		hstat -b on_entry -e cycles true || same $? 125
		finish inner >/dev/null
	END
	assert_contains "$output" 'cannot put fentry and fexit on on_entry'
}

# It comes last, since the kernel frees the second `quick` only some time later.
@test "a program that is loaded again under its name marks that name's rows alone" {
	run -123 --separate-stderr guest_sh <<-'END'
		slow=$(bpf-subject id /sys/fs/bpf/slow)
		hstat --strict --format=json -C 0 -b quick,$slow -e cycles sh -ec '
			mkdir /sys/fs/bpf/again
			bpf-subject load /sys/fs/bpf/again
			for program in quick slow again/quick; do bpf-subject run /sys/fs/bpf/$program 0 5; done
			rm -r /sys/fs/bpf/again'
	END
	assert_json '[.totals[] | [.runs, .quality]] == [[5, "incomplete"], [5, "exact"]]'
	assert_json '[.notices[].code] == ["program-reloaded"]'
}
