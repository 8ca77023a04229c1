# SPDX-License-Identifier: BSD-2-Clause
# Files at and past their limits, with little address space.
load ../lib/common

setup() {
	need_plain_build
	cd "$BATS_TEST_TMPDIR" || return
}

# capped MB COMMAND...
capped() (
	ulimit -v $(($1 * 1000))
	exec "${@:2}"
)

# saved SERIES RUNS: a file as --save writes it, in which every value is 7.
saved() {
	awk -v series="$1" -v runs="$2" 'BEGIN {
		for (values = "7"; length(values) < 3 * runs; values = values ", " values);
		values = substr(values, 1, 3 * runs - 2)
		print "{ \"format\": \"hstat-runs\", \"version\": 1, \"time\": \"\", \"machine\": {},"
		print "\"setup\": {}, \"sides\": [ { \"runs\": " runs ", \"series\": ["
		for (i = 0; i < series; i++)
			printf "%s{ \"kind\": \"event\", \"name\": \"cs\", \"pmu\": null, %s\"unit\": \"\", " \
				"\"status\": \"counted\", \"estimated\": false, \"values\": [ %s ] }\n",
				i ? "," : "", i ? "\"place\": \"" i "\", " : "", values
		print "] } ] }"
	}'
}

# repeated TEXT BYTES
repeated() {
	yes "$1" | tr -d '\n' | head -c "$2"
}

# The largest file must open in 1 GB. One of an eighth of its size shows the same, and sooner.
@test "a saved file opens in 15 times its size, be it all values or all series" {
	local shape
	for shape in '28 100000' '62000 1'; do
		# shellcheck disable=SC2086
		saved $shape >f
		(($(stat -c %s f) > 8 << 20))
		run -123 capped 125 hstat --quiet --baseline f -e cs --fail-if 'cs < +1000000' true
		assert_contains "$output" 'cs changed by'
	done
}

@test "a file of nothing but small values is refused" {
	local unit start='{"format": "hstat-runs", "version": 1, "time": "", "machine": {}, "setup": {},'
	for unit in '{},' '[],' '1.5,'; do
		{ echo '['; repeated "$unit" $((16000000 / ${#unit} * ${#unit})); echo '0]'; } >list
		run -125 capped 1000 hstat --metric-file list -M ipc true
		assert_contains "$output" 'list: it has too many objects and values'
	done
	repeated 0, 60000000 >zeros
	{ echo "$start"' "x": ['; cat zeros; echo '0]}'; } >f
	run -125 capped 1000 hstat --baseline f true
	assert_contains "$output" 'too many objects and values'
	{ echo "$start"' "sides": [{"runs": 1, "series": [{"values": ['; cat zeros; echo '0]}]}]}'; } >f
	run -125 capped 1000 hstat --baseline f true
	assert_contains "$output" 'series 1: it has too many objects and values'
}
