# SPDX-License-Identifier: BSD-2-Clause
# hstat-exporter on a hybrid machine, and Prometheus on its real scrapes.
load ../lib/guest
load ../lib/dashboards

setup_file() {
	need hstat-exporter setpriv
	guest_boot --with tsc --copy "$(type -P setpriv)"
	guest_sh <<-'END'
		cat >/exporter.sh <<'SH'
		start() {
			"$@" >log 2>&1 &
			echo $! >pid
			wait_until grep -q serving log
		}
		scrape() { wget -q -O - http://127.0.0.1:9747/metrics; }
		has() { scrape | grep -q "$1"; }
		lacks() { scrape >page && ! grep -q "$1" page; }
		stop() {
			[ ! -e pid ] || ! kill "$(cat pid)" 2>/dev/null || wait_until test ! -e "/proc/$(cat pid)/fd/1"
			rm -f pid log
		}
		# work_in CGROUP CPU N
		work_in() {
			taskset -c "$2" sh -c "echo \$\$ >/sys/fs/cgroup/$1/cgroup.procs; echo $3 >/proc/simpmu-work"
		}
		SH
		echo '. /exporter.sh' >>/prelude.sh
	END
}

teardown() {
	stop_servers
	guest stop
}

BACKENDS=(--no-bpf-counters --bpf-counters)

@test "counts never fall under multiplexing and hotplug" {
	local backend
	for backend in "${BACKENDS[@]}"; do
		run -0 guest_sh "$backend" <<-'END'
			start hstat-exporter "$1" -A -C 1,3 -e work,r1,r2,r3,r4,r5,r6
			scrapes() { for i in 1 2 3; do scrape; done; }
			{
				scrapes
				echo 0 >/sys/devices/system/cpu/cpu3/online
				scrapes
				echo 1 >/sys/devices/system/cpu/cpu3/online
				scrapes
			} >pages
			awk '/^hstat_[a-z_]*_total/ {
				if ($2 < last[$1]) print "fell:", $0
				last[$1] = $2
			}' pages
			# CPU 3 counts again, and for part of the time only.
			r6() { scrape | awk '/_total.event="r6",pmu="cpu_atom"/ { printf "%s ", $2 }'; }
			before=$(r6)
			rises() { now=$(r6); [ "${now%% *}" != "${before%% *}" ]; }
			wait_until rises
			echo "$now"
			stop
			wait_until eval '[ "$(simpmu open)" = 0 ]'
		END
		assert_equal "${#lines[@]}" 1
		read -r count enabled running <<<"$output"
		jq -ne "$count > 0 and $running < $enabled"
	done
}

@test "cgroups are followed as they come, and dropped some time after they go" {
	local backend
	for backend in "${BACKENDS[@]}"; do
		guest_sh "$backend" <<-'END'
			start hstat-exporter "$1" -e work --for-each-cgroup 'job.*' --forget 1 --refresh 3600
			mkdir /sys/fs/cgroup/job1
			wait_until has 'cgroup="job1"'
			work_in job1 0 70
			work_in job1 2 5
			rmdir /sys/fs/cgroup/job1
			scrape >page
			grep -qx 'hstat_events_total{event="work",pmu="cpu_core",cgroup="job1"} 70' page
			grep -qx 'hstat_events_total{event="work",pmu="cpu_atom",cgroup="job1"} 5' page
			wait_until lacks job1
			stop
		END
	done
}

@test "the mark of a loss stays for as long as its series, and a later series is clean" {
	guest_sh <<-'END'
		mkdir /sys/fs/cgroup/mark1
		start hstat-exporter --bpf-counters -C 1 -e work --for-each-cgroup '^mark' --forget 1
		work_in mark1 1 5
		echo 0 >/sys/devices/system/cpu/cpu1/online
		scrape >/dev/null
		echo 1 >/sys/devices/system/cpu/cpu1/online
		wait_until has cpu-online
		mkdir /sys/fs/cgroup/mark2
		work_in mark2 1 7
		wait_until has mark2
		scrape >page
		grep -qx 'hstat_event_quality{event="work",pmu="cpu_core",cgroup="mark1",quality="incomplete"} 1' page
		grep -qx 'hstat_event_quality{event="work",pmu="cpu_core",cgroup="mark2",quality="exact"} 1' page
		grep -qx 'hstat_notices{code="cpu-online",effect="incomplete"} 1' page
		grep -qx 'hstat_warnings 1' page
		rmdir /sys/fs/cgroup/mark1
		wait_until lacks mark1
		lacks cpu-online
	END
}

@test "--series=counts serves counts, and the qualities that are marks" {
	run -0 guest_sh <<-'END'
		mkdir /sys/fs/cgroup/lean
		start hstat-exporter --series=counts -C 0-2 -e work,L1-dcache-load-misses --for-each-cgroup lean
		work_in lean 0 70
		scrape | grep 'cgroup="lean"' | sed -E 's/(misses.*_core.*}) .*/\1/'
	END
	assert_equal "$output" 'hstat_events_total{event="work",pmu="cpu_atom",cgroup="lean"} 0
hstat_events_total{event="work",pmu="cpu_core",cgroup="lean"} 70
hstat_events_total{event="L1-dcache-load-misses",pmu="cpu_core",cgroup="lean"}
hstat_event_quality{event="L1-dcache-load-misses",pmu="cpu_atom",cgroup="lean",quality="incomplete"} 1
hstat_cgroup_info{cgroup="lean",unit="",runtime="",container_id="",pod_uid=""} 1'
}

@test "--max-cgroups adds up the rest in one marked series, which never falls" {
	local backend
	for backend in "${BACKENDS[@]}"; do
		run -0 guest_sh "$backend" <<-'END'
			show() { scrape | sed -n 's/^hstat_event\(s_total\|_quality\).*cgroup="\([^"]*\)"\(,quality=\)*\(.*\)}/\2\4/p' | xargs; }
			(cd /sys/fs/cgroup && mkdir max1 max2 max3)
			start hstat-exporter "$1" --series=counts -C 0 -e work --for-each-cgroup '^max' --max-cgroups 1 --forget 1
			work_in max1 0 1; work_in max2 0 20; work_in max3 0 300
			show
			rmdir /sys/fs/cgroup/max1 /sys/fs/cgroup/max3
			wait_until lacks max1
			mkdir /sys/fs/cgroup/max4
			wait_until has max4
			work_in max2 0 4000; work_in max4 0 50000
			rmdir /sys/fs/cgroup/max2
			show
			rmdir /sys/fs/cgroup/max4
			wait_until lacks max4
			show
			stop
		END
		assert_equal "$output" 'max1 1 /(others) 320 /(others)incomplete 1
/(others) 4320 max4 50000 /(others)incomplete 1
/(others) 4320 /(others)incomplete 1'
	done
}

@test "with too few descriptors it sheds cgroups, marks them, and takes them up again" {
	guest_sh <<-'END'
		marked() { scrape | grep -c '^hstat_event_quality.*cpu_core.*"incomplete"'; }
		(cd /sys/fs/cgroup && seq 10 | sed s/^/shed/ | xargs mkdir)
		start sh -c 'ulimit -n 120; exec hstat-exporter -e work --for-each-cgroup ^shed'
		has 'code="cgroup-shed"'
		shed=$(marked)
		[ "$shed" -gt 0 ] && [ "$shed" -lt 10 ]
		[ "$(simpmu open)" = $((4 * (10 - shed))) ]
		mkdir /sys/fs/cgroup/shed11
		[ "$(marked)" = $((shed + 1)) ]
		work_in shed1 0 7
		has '^hstat_events_total.*cpu_core.*"shed1"} 7$'
		for n in $(seq 10); do rmdir /sys/fs/cgroup/shed$n; done
		wait_until eval 'scrape >/dev/null; [ "$(simpmu open)" = 4 ]'
		work_in shed11 0 9
		has '^hstat_events_total.*cpu_core.*"shed11"} 9$'
	END
}

@test "a new cgroup is found without a scrape" {
	guest_sh <<-'END'
		start hstat-exporter -e work --for-each-cgroup 'late.*' --refresh 1
		mkdir /sys/fs/cgroup/late
		wait_until eval '[ "$(simpmu open)" = 4 ]'
		rmdir /sys/fs/cgroup/late
		wait_until eval '[ "$(simpmu open)" = 0 ]'
	END
}

@test "memory and descriptors stay flat while cgroups churn" {
	local backend
	for backend in "${BACKENDS[@]}"; do
		run -0 guest_sh "$backend" <<-'END'
			# malloc's caches of freed chunks take dozens of rounds to fill, and look like a leak.
			start env GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0 \
				hstat-exporter "$1" -C 0 -e work --for-each-cgroup 'job.*' --forget 1
			taskset -p 1 $$ >/dev/null
			long=$(printf %0240d 0)
			# It is stopped meanwhile, so that every round marks as many cgroups, and has the same peak.
			churn() {
				kill -STOP "$(cat pid)"
				cd /sys/fs/cgroup
				names=$(seq 60 | sed "s/.*/job$1.&.$long/")
				mkdir $names
				for name in $names; do echo $$ >"$name/cgroup.procs"; done
				echo $$ >cgroup.procs
				cd /tmp
				kill -CONT "$(cat pid)"
				wait_until has "job$1.60"
				(cd /sys/fs/cgroup && rmdir $names)
				wait_until lacks job
			}
			usage() {
				echo "$(awk '/^RssAnon/ { print $2 }' "/proc/$(cat pid)/status") $(ls "/proc/$(cat pid)/fd" | wc -l)"
			}
			churn 1; churn 2; usage
			churn 3; churn 4; churn 5; usage
			stop
		END
		read -r -d '' kb_before fds_before kb_after fds_after <<<"$output" || true
		assert_equal "$fds_after" "$fds_before"
		# The names alone of those 180 cgroups are 44 kB.
		((kb_after - kb_before < 40)) || fail "$backend grew from $kb_before to $kb_after kB"
	done
}

# as_service CAPABILITIES: start the unit's command as its user would be. Prints its back end.
as_service() {
	local caps arguments
	caps=$(sed 's/cap_/+/g; s/ /,/g' <<<"${1,,}")
	mapfile -t arguments < <(unit_command)
	guest_sh "$caps" "${arguments[@]}" <<-'END'
		caps=$1
		shift
		stop
		{ /usr/local/bin/setpriv --reuid 1000 --regid 1000 --clear-groups --no-new-privs \
			--bounding-set "-all,$caps" --inh-caps "$caps" --ambient-caps "$caps" \
			hstat-exporter "$@" >log 2>&1 & } && echo $! >pid
		wait_until eval 'grep -q serving log || ! [ -e /proc/$(cat pid)/fd/1 ]'
		scrape 2>/dev/null | sed -n 's/^hstat_event_info.event="cycles",pmu="cpu_core".*backend="\(.*\)".*/\1/p'
	END
}

@test "the unit's capabilities are enough, and each is needed" {
	local caps
	caps=$(unit_setting AmbientCapabilities)
	assert_equal "$(unit_setting CapabilityBoundingSet)" "$caps"
	# At Debian's own setting, as the man page says.
	assert_equal "$(as_service "$caps")" ''
	assert_contains "$(guest cat log)" 'with CAP_SYS_ADMIN, or set it: sysctl kernel.perf_event_paranoid=2'
	assert_equal "$(as_service "$caps CAP_SYS_ADMIN")" bpf
	guest sysctl -qw kernel.perf_event_paranoid=2
	assert_equal "$(as_service CAP_BPF)" ''
	assert_equal "$(as_service CAP_PERFMON)" perf
	assert_equal "$(as_service "$caps")" bpf
}

# query PROMQL: sets $output to its samples, as [{"value": NUMBER, LABEL: ...}].
query() {
	output=$(get "http://127.0.0.1:$prometheus/api/v1/query" --data-urlencode "query=$1" |
		jq -c '[.data.result[] | .metric + { value: (.value[1] | tonumber) }]')
}

# The guest has no network, so its pages reach Prometheus through node_exporter's text files.
relay_and_query() {
	guest_sh >"$BATS_TEST_TMPDIR/page" <<<'scrape | gzip -1'
	zcat <"$BATS_TEST_TMPDIR/page" >"$BATS_TEST_TMPDIR/page.new"
	mv "$BATS_TEST_TMPDIR/page.new" "$BATS_TEST_TMPDIR/page.prom"
	query "$1" 2>/dev/null && assert_json 'length > 0' 2>/dev/null
}

start_prometheus() {
	serve relay prometheus-node-exporter --web.listen-address=127.0.0.1:0 \
		--collector.disable-defaults --collector.textfile \
		--collector.textfile.directory="$BATS_TEST_TMPDIR"
	cat >"$BATS_TEST_TMPDIR/prometheus.yml" <<-END
		global: { scrape_interval: 1s, evaluation_interval: 1s }
		rule_files: ['$TOP/contrib/prometheus/hstat.rules.yml']
		scrape_configs: [{ job_name: hstat, static_configs: [{ targets: ['127.0.0.1:$port'] }] }]
	END
	serve prometheus prometheus --web.listen-address=127.0.0.1:0 \
		--config.file="$BATS_TEST_TMPDIR/prometheus.yml" \
		--storage.tsdb.path="$BATS_TEST_TMPDIR/data"
	prometheus=$port
}

# Idle containers and pods, and what cAdvisor and kube-state-metrics would say of them.
add_containers() {
	local a b uid=0f1e2d3c-94b7-4d3e-8a55-00000000000 pods=kubepods.slice/kubepods
	a=$(printf 'a%.0s' {1..64}) b=${a//a/b}
	guest_sh "system.slice/docker-$a.scope" "machine.slice/libpod-$b.scope" \
		"$pods-pod${uid//-/_}1.slice/crio-${a//a/c}.scope" \
		"$pods-burstable.slice/kubepods-burstable-pod${uid//-/_}2.slice" \
		"$pods-besteffort.slice/kubepods-besteffort-pod${uid//-/_}3.slice" \
		"kubepods/burstable/pod${uid}4/${a//a/d}" <<<'cd /sys/fs/cgroup; mkdir -p "$@"'
	{
		echo "container_last_seen{id=\"/system.slice/docker-$a.scope\",name=\"web\",image=\"nginx\"} 5"
		printf "kube_pod_info{uid=\"$uid%s\",namespace=\"shop\",pod=\"p%s\"} 1\n" 1 1 2 2 3 3 4 4
	} >"$BATS_TEST_TMPDIR/others.prom"
}

@test "Prometheus answers every query of the dashboard, and records every rule" {
	need prometheus prometheus-node-exporter curl
	local dashboard=$TOP/contrib/grafana/hstat.dashboard.json arguments title expr rule
	local by_pmu='map({ (.pmu): .value }) | add'
	local -A answers=(
		['Instructions per cycle']="$by_pmu | (.cpu_core | near(2; 2)), (.cpu_atom | near(0.5; 2))"
		['Frequency']="$by_pmu | (.cpu_core | near(4e9; 5)), (.cpu_atom | near(2e9; 5))"
		['Frequency while busy']="$by_pmu | (.cpu_core | near(4e9; 5)), (.cpu_atom | near(2e9; 5))"
		['Package power']='map(.value | near(15; 10)) == [true]'
		['Quality of the counts']='map(.quality) | sort == ["estimated", "exact"]'
		['Branch misses']="$by_pmu | (.cpu_core | near(0.01; 2)), (.cpu_atom | near(0.05; 2))"
		['Cache misses']='length == 2, (.[].value | near(0.25; 2))'
		['Top cgroups by CPUs used']='map(select(.value > 0) | .cgroup) == ["system.slice/busy"]'
		['Top cgroups by instructions, on each core type']='map(select(.value > 0) | .cgroup, .pmu) == ["system.slice/busy", "cpu_atom"]'
		['Counter coverage']='(.[].value | . > 0 and . < 1.01), any(.pmu == "cpu_atom" and .value < 0.95)'
		['Counters that are not counted']='map(.event, .pmu, .status) == ["L1-dcache-load-misses", "cpu_atom", "not-supported"]'
		['Counts that are incomplete']='length == 0'
		['Top containers by CPUs used']='map([.runtime, .name]) | sort == [["docker", "web"], ["podman", "bbbbbbbbbbbb"]]'
	)
	local -A rules=(
		[instance_pmu:hstat_instructions_per_cycle:ratio_rate5m]='Instructions per cycle'
		[instance_pmu:hstat_frequency_hertz:ratio_rate5m]='Frequency'
		[instance_pmu:hstat_branch_misses:ratio_rate5m]='Branch misses'
		[instance_pmu:hstat_cache_misses:ratio_rate5m]='Cache misses'
		[instance_pmu:hstat_coverage:ratio_rate5m]='Counter coverage'
		[instance_cgroup:hstat_cpus_used:rate5m]='Top cgroups by CPUs used'
		[instance_pmu:hstat_not_counted:count]='Counters that are not counted'
		[instance_pmu:hstat_incomplete:count]='Counts that are incomplete'
	)
	start_prometheus
	mapfile -t arguments < <(unit_command)
	add_containers
	guest_sh "${arguments[@]}" <<-'END'
		mkdir -p /sys/fs/cgroup/system.slice/busy/nested
		start hstat-exporter "$@" -e L1-dcache-load-misses
		taskset -c 2 sh -c 'echo $$ >/sys/fs/cgroup/system.slice/busy/cgroup.procs
			while [ -e pid ]; do sleep 0.05; done' >/dev/null 2>&1 &
	END
	wait_until relay_and_query 'changes(hstat_elapsed_seconds_total[5m]) >= 3'

	while IFS=$'\t' read -r title expr; do
		expr=${expr//\$__rate_interval/5m} expr=${expr//\$__interval/1s}
		query "${expr//\$instance/.*}"
		assert_json "${answers[$title]}"
	done < <(jq -r '.panels[] | "\(.title)\t\(.targets[].expr)"' "$dashboard")
	assert_equal "$(jq '[.panels[].targets[]] | length' "$dashboard")" "${#answers[@]}"
	query "$(jq -r '.templating.list[1].query | capture("\\((?<series>.*), instance").series' "$dashboard")"
	assert_json '.[].instance | startswith("127.0.0.1:")'

	query 'namespace_pod_pmu:hstat_events:rate5m{event="cpu-clock"}'
	assert_json 'map([.namespace, .pod, .value]) | sort == [range(1; 5) | ["shop", "p\(.)", 0]]'
	query 'name_image_pmu:hstat_events:rate5m{event="cpu-clock"}'
	assert_json 'map([.name, .image, .value]) == [["web", "nginx", 0]]'

	# Beside those two joins, two rules that are not named above feed those that are.
	assert_equal "$(grep -c record: "$TOP/contrib/prometheus/hstat.rules.yml")" $((${#rules[@]} + 4))
	for rule in "${!rules[@]}"; do
		query "$rule"
		assert_json "${answers[${rules[$rule]}]}"
	done

	# A CPU that returns is counted a moment late.
	guest_sh <<-'END'
		echo 0 >/sys/devices/system/cpu/cpu1/online
		scrape >/dev/null
		echo 1 >/sys/devices/system/cpu/cpu1/online
	END
	wait_until relay_and_query instance_pmu:hstat_incomplete:count
	assert_json 'any(.event == "cycles" and .pmu == "cpu_core"), all(.pmu != "cpu_atom")'
	expr=$(jq -r '.panels[] | select(.title == "Counts that are incomplete").targets[].expr' "$dashboard")
	query "${expr//\$instance/.*}"
	assert_json 'any(.event == "cycles" and .pmu == "cpu_core"), all(.pmu != "cpu_atom")'
}
