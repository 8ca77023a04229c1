# SPDX-License-Identifier: BSD-2-Clause
# The numbers of hstat-top, on the simulated machine. tests/cli/top.bats drives its screen.
# shellcheck disable=SC2154 # bats's run sets stderr
load ../lib/bpf

setup_file() {
	[ -x "$HSTAT_BUILD/src/hstat-top" ] || unavailable "built without hstat-top"
	bpf_boot --with idle,tsc
}

# watching OPTION... <SCRIPT: the frames of a hstat-top that ran throughout the script.
watching() {
	{
		cat <<-'END'
			background top hstat-top --format=json -I 300 -e work "$@"
			frames() { [ "$(wc -l <top.out)" -ge "$1" ]; }
			two_more_frames() { wait_until frames $(($(wc -l <top.out) + 2)); }
			wait_until frames 1
		END
		cat
		echo 'two_more_frames; kill $(cat top.pid); finish top'
	} | scene "$@"
}

# "NAME BIG SMALL" for each name that did work, over all frames.
works_by_name() {
	jq -rs '[.[] | .by as $by | .lines[] | select(.work > 0) | .name = .[$by]] | group_by(.name)[]
		| [.[0].name, (map(.["work-p"] // 0) | add), (map(.["work-e"] // 0) | add)] | join(" ")' \
		<<<"$output"
}

@test "a short process has its line, and each core type its figures, also after hotplug" {
	run -0 --separate-stderr watching <<-'END'
		act name first on 0 work 1 thread [ on 2 work 20 ] wait
		set_online 3 0
		two_more_frames
		bring_back 3 top
		two_more_frames
		act name second on 3 work 300 burn 300
	END
	assert_equal "$(works_by_name)" $'first 1 20\nsecond 0 300'
	assert_schema "$output" hstat-top
	assert_json 'map([.core_types[].cpus]) | first == [2, 2] and index([[2, 1]]) and last == [2, 2]' -s
	assert_json 'last | [.core_types[].type] == ["P", "E"] and (.watts | near(15; 10))' -s
	assert_json 'map(.core_types[1]) | max_by(.["busy-percent"])
		| (.ghz | near(2; 10)) and (.ipc | near(0.5; 10))' -s
}

@test "containers and units have short names, and slices have no line" {
	run -0 --separate-stderr watching --by cgroup <<-'END'
		box=$cgroups/system.slice/docker-$(printf '0123456789abcdef%.0s' 1 2 3 4).scope
		mkdir -p "$box/inner" $cgroups/system.slice/web.service $cgroups/jobs/nightly
		act join "$box/inner" on 0 work 1
		act join $cgroups/system.slice/web.service on 2 work 20
		act join $cgroups/jobs/nightly on 1 work 300
	END
	assert_equal "$(works_by_name)" $'docker:0123456789ab 1 0\njobs/nightly 300 0\nweb.service 0 20'
}

@test "without privilege it says what it needs" {
	run -125 guest --user hstat-top --once
	assert_contains "$output" 'run it as root, or give it CAP_BPF and CAP_PERFMON'
}
