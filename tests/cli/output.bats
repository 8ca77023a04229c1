# SPDX-License-Identifier: BSD-2-Clause
# Where reports go, what happens when they cannot, and hstat's own formats with software events.
# shellcheck disable=SC2016,SC2154 # scripts for sh -c; bats's run sets stderr

load ../lib/common
load ../machines/machines

FORMATS=(--format=text '-x,' -j --format=csv --format=json --format=prometheus)

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[[ -z ${background-} ]] || kill "${background[@]}" 2>/dev/null || true
}

# on_terminal COMMAND_LINE: what it shows on a terminal.
on_terminal() {
	TERM=xterm script -qec "$1" /dev/null </dev/null
}

@test "perf's formats go to standard error, and leave the command its standard output" {
	for format in "${FORMATS[@]:0:3}"; do
		run -0 --separate-stderr hstat "$format" -o - -e faults echo hello
		assert_equal "$output" hello
		assert_contains "$stderr" faults
	done
}

@test "hstat's formats go to standard output, and the command's moves out of the way" {
	for format in "${FORMATS[@]:3}"; do
		run -0 --separate-stderr hstat "$format" -e faults echo hello
		assert_contains "$output" faults
		refute_contains "$output" hello
		assert_contains "$stderr" hello
		run -0 --separate-stderr hstat "$format" -o file -e faults echo hello
		assert_equal "$output" hello
	done
}

@test "-o dates text and -x, and truncates unless told to append" {
	hstat -x, -o file -e faults true
	hstat -x, -o file -e faults true
	assert_matches "$(<file)" $'^# started on [A-Z][a-z]{2} [A-Z][a-z]{2} [ 0-9:]+\n\n[0-9]+,,faults[^\n]*$'
	hstat -o file --append -e faults true
	assert_equal "$(grep -c '^# started on' file) $(grep -c faults file)" '2 2'
	for format in "${FORMATS[@]:2}"; do
		hstat "$format" -o file -e faults true
		refute_contains "$(<file)" 'started on'
	done
}

@test "--log-fd has no date, and must be open for writing" {
	hstat -x, --log-fd 7 -e faults true 7>file
	assert_matches "$(<file)" '^[0-9]+,,faults'
	run -125 hstat --log-fd 7 -e faults touch ran 7<file
	assert_contains "$output" 'descriptor 7 is not open for writing'
	run -125 hstat --log-fd 77 -e faults touch ran
	[[ ! -e ran ]]
}

@test "--quiet prints nothing, and keeps the command's status" {
	for format in "${FORMATS[@]}"; do
		run -3 hstat "$format" --quiet -v -e faults,cycles sh -c 'exit 3'
		assert_equal "$output" ''
	done
}

@test "a file that cannot be made fails before the command runs" {
	for format in "${FORMATS[@]}"; do
		for path in missing/file . ''; do
			run -125 hstat "$format" -o "$path" -e faults touch ran
			assert_matches "$output" 'No such file|Is a directory'
		done
	done
	[[ ! -e ran ]]
}

@test "a full disk is an error in every format and mode" {
	for format in "${FORMATS[@]}"; do
		run -125 hstat "$format" -o /dev/full -e faults true
		assert_contains "$output" '/dev/full: No space left on device'
		run -125 sh -c '"$@" >/dev/full 2>&1' sh hstat "$format" -e faults true
	done
	for mode in --topology --list=cs --explain; do
		run -125 sh -c '"$@" >/dev/full' sh hstat "$mode"
		assert_contains "$output" 'standard output: No space left on device'
	done
}

@test "a reader that goes away ends the intervals with an error, not a signal" {
	run -125 bash -c 'set -o pipefail; hstat --format=json -I 10 -e faults -p $$ | head -n1 >/dev/null'
	assert_contains "$output" 'standard output: Broken pipe'
}

@test "a limit on file size is an error, not a signal" {
	run -125 sh -c 'ulimit -f 0; exec hstat -j -o file -e faults true'
	assert_contains "$output" 'File too large'
}

@test "a warning that cannot be written is an error too" {
	use_machine vm
	run -125 sh -c 'hstat --format=json -e faults,cycles true 2>/dev/full'
}

@test "a report is one write" {
	need strace
	for format in "${FORMATS[@]}"; do
		strace -o trace -e trace=write hstat "$format" --log-fd 7 -e faults,cs,task-clock true 7>file
		assert_equal "$(grep -c '^write(7,' trace)" 1
	done
}

@test "titles repeat every 26 intervals in text, and never in CSV" {
	run -0 hstat -I 1 --interval-count 27 -e faults -p $$
	assert_equal "$(grep -c '^# *time' <<<"$output")" 2
	hstat --format=csv -o file --append -I 1 --interval-count 27 -e faults -p $$
	hstat --format=csv -o file --append -e faults true
	assert_equal "$(grep -n '^record,' file | cut -d: -f1)" 1
	assert_equal "$(grep -c '^counter,' file)" 28
}

@test "CSV is appended in the columns of the file's own header" {
	hstat --format=csv -o new -e faults true
	assert_matches "$(<new)" $'^record,[^\n]*,exact,quality,[^\n]*\ncounter,[^\n]*,exact,+$'
	# The first release's file.
	head -1 new | sed 's/,quality,.*//' >old
	hstat --format=csv -o old --append -e faults true
	assert_equal "$(awk -F, '{ print NF }' old | sort -u)" 33
	assert_equal "$(grep -c ^counter, old)" 1

	printf 'My runs\r\n\r\n"Event", note,quality,record\r\nfaults,x,exact,counter' >edited
	hstat --format=csv --append -e "software/config=2,name='a,b'/" true >>edited
	assert_equal "$(sed -n 4,5p edited)" $'faults,x,exact,counter\r\n"a,b",,exact,counter\r'

	echo '# no header yet' >bare
	hstat --format=csv -o bare --append -e faults true
	hstat --format=csv -o bare --append -e faults true
	assert_equal "$(grep -n ^record, bare | cut -d: -f1) $(grep -c ^counter, bare)" '2 2'
}

@test "CSV is not appended to a file that has other separators, or is not UTF-8" {
	echo 'record;kind;value' >semicolons
	echo 'record,kind,value' | iconv -t UTF-16 >wide
	run -125 hstat --format=csv -o semicolons --append -e faults touch ran
	assert_contains "$output" "cannot append to semicolons: its header has ';' between the fields"
	run -125 hstat --format=csv -o wide --append -e faults touch ran
	assert_contains "$output" 'it is not UTF-8 text'
	assert_equal "$(<semicolons)" 'record;kind;value'
	[[ ! -e ran ]]
}

@test "among the rows of -x and -j, no warning says that there is no core PMU" {
	local format
	"$TOP/tests/machines/unpack" vm .
	export HSTAT_SYSFS=$PWD/sys
	for format in '-x,' -j; do
		run -0 hstat "$format" -e cycles true
		assert_contains "$output" '<not supported>'
		refute_contains "$output" 'no core PMU'
		run -0 hstat "$format" -o /dev/stdout -e cycles true
		refute_contains "$output" 'no core PMU'
		run -0 hstat "$format" -o file -e cycles true
		assert_contains "$output" 'no core PMU'
	done
}

@test "--interval-clear needs a terminal, and clears it for each interval" {
	need script
	run -125 hstat --interval-clear -I 10 --interval-count 2 -e faults -p $$
	assert_contains "$output" 'needs a terminal'
	run -0 on_terminal "hstat --interval-clear -I 10 --interval-count 2 -e faults -p $$"
	assert_equal "$(grep -c $'^\e\\[H\e\\[2J# *time' <<<"$output")" 2
}

@test "CSV has the same columns in every row, and JSON's names for them" {
	run -0 --separate-stderr hstat --format=csv -r 2 -e task-clock,emulation-faults,cycles true
	assert_equal "$(awk -F, '{ print NF }' <<<"$output" | sort -u | wc -l)" 1
	assert_equal "$(awk -F, '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		$at["event"] ~ /^emulation/ { print $1, $at["id"], $at["pmu"], $at["status"], $at["value"] }
	' <<<"$output")" 'counter 1 software counted 0'
}

@test "JSON follows the schema for a command, repeats, intervals and threads" {
	{
		hstat --format=json -ddd true
		hstat --format=json -n true
		hstat --format=json -r 2 -e task-clock,duration_time,user_time true
		hstat --format=json -I 10 --summary -e task-clock,cs sleep 0.03
		hstat --format=json -p $$ --per-thread -e task-clock --timeout 100
	} >documents
	output=$(<documents)
	assert_schema
	assert_json '[.[].kind] | unique == ["interval", "summary", "total"]' -s
}

@test "--topology, --list and --explain follow the schema on unlike machines" {
	for machine in arrowlake-h rk3588 server vm; do
		use_machine $machine
		hstat --format=json --topology
		hstat --format=json --list='*cycles'
		hstat --format=json --list=tma_retiring
		hstat --format=json --explain -d -M ipc true
	done >documents
	assert_schema "$(<documents)"
}

@test "the schema refuses an unknown field, a missing one, and a number where there is none" {
	run -0 --separate-stderr hstat --format=json -e faults true
	for damage in '.more = 1' '.counters[0].more = 1' 'del(.totals)' '.counters[0].tid = 1' \
		'.counters[0] += {status: "not-supported", reason: "no-pmu"}'; do
		if assert_schema "$(json "$damage" -c)" 2>/dev/null; then
			fail "accepted: $damage"
		fi
	done
}

@test "--topology and --explain name each core type's CPUs and encoding" {
	use_machine rig
	run -0 hstat --topology
	assert_matches "$output" $'\ncpu_atom +2-3 +[0-9]+ +Gracemont'
	run -0 hstat --explain -a -e cpu_core/event=0x12,umask=0x34/u
	assert_contains "$output" 'PMU cpu_core, CPUs 0-1, source perf, 2 descriptors'
	assert_contains "$output" 'type=4 config=0x3412 exclude_kernel=1'
	run -125 hstat --topology --format=csv
	assert_contains "$output" 'only text or JSON'
}

@test "-v shows the plan and -vv each perf_event_attr, on standard error" {
	run -0 --separate-stderr hstat -v --format=json -e faults:u true
	assert_contains "$stderr" 'type=1 config=0x2 exclude_kernel=1'
	refute_contains "$stderr" perf_event_attr
	assert_json '.kind == "total"'
	run -0 hstat -vv -e faults:u true
	assert_matches "$output" $'perf_event_attr: faults:u\n +type +1\n +config +0x2\n'
}

@test "a locale changes nothing but the grouping of digits in text" {
	need_comma_locale
	shape() {
		LC_ALL=$1 hstat "${@:2}" -e duration_time,emulation-faults sleep 0.01 2>&1 | sed -E 's/ *[0-9]+/N/g'
	}
	for format in --no-big-num "${FORMATS[@]:1}"; do
		assert_equal "$(shape de_DE.UTF-8 "$format")" "$(shape C "$format")"
	done
	# glibc's newlocale() leaks its copy of LOCPATH.
	run -0 env LC_ALL=de_DE.UTF-8 ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0" \
		hstat -e duration_time,task-clock sleep 0.01
	assert_matches "$output" ' [0-9]{1,3}(\.[0-9]{3}){2,} ns .* [0-9]+\.[0-9]{2} msec'
}

@test "a name= is escaped in -x, and terms are left as typed" {
	run -0 --separate-stderr hstat -x, -e "software/config=2,name='=a,b'/,software/config=2,config1=0/" true
	assert_contains "$stderr" ",'=a\\x2cb"
	assert_contains "$stderr" ',software/config=2,config1=0/'
}

@test "promtool accepts every family" {
	need promtool
	hstat --format=prometheus -e faults,faults,task-clock,duration_time -M ipc true >text
	promtool check metrics <text
	assert_equal "$(grep -v '^#' text | sed 's/ [^ ]*$//' | sort | uniq -d)" ''
}

@test "Prometheus text cannot be appended" {
	echo kept >file
	run -125 hstat --format=prometheus -o file --append -e faults true
	assert_equal "$(<file)" kept
}

@test "Prometheus text replaces the file that a link leads to, and never the link" {
	ln -s later to-later
	ln -s /proc/self/fd/7 to-descriptor
	for link in to-later to-descriptor; do
		hstat --format=prometheus -o $link -I 1 --interval-count 3 -e faults -p $$ 7>open
		[[ -L $link ]]
	done
	assert_equal "$(grep -c ^hstat_build_info later open)" $'later:1\nopen:1'
}

@test "node_exporter reads whole files, whose counts never fall, while hstat replaces them" {
	need prometheus-node-exporter curl
	mkdir textfiles
	hstat --format=prometheus -o textfiles/hstat.prom -I 5 -e task-clock,task-clock -p $$ 3>&- &
	background=($!)
	prometheus-node-exporter --web.listen-address=127.0.0.1:0 --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory=textfiles 2>log 3>&- &
	background+=($!)
	wait_until grep -q 'msg="Listening on" address=' log
	wait_until test -e textfiles/hstat.prom
	address=$(sed -n 's/.*msg="Listening on" address=//p' log)
	for _ in {1..20}; do
		curl -fsS --noproxy '*' "http://$address/metrics"
	done >scrapes
	assert_equal "$(grep -c '^node_textfile_scrape_error 0$' scrapes)" 20
	assert_equal "$(grep -c '^hstat_build_info' scrapes)" 20
	grep '^hstat_events_total{event="task-clock[^"]*#2"' scrapes | cut -d' ' -f2 >counts
	assert_equal "$(wc -l <counts)" 20
	sort -gc counts
	kill "${background[0]}"
	wait "${background[0]}"
	assert_equal "$(ls -A textfiles)" hstat.prom
}
