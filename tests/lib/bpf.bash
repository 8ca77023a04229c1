# SPDX-License-Identifier: BSD-2-Clause
# For the guest tests of BPF counting: `load ../lib/bpf`.
# shellcheck shell=bash

# shellcheck source=guest.bash
. "${BASH_SOURCE[0]%/*}/guest.bash"

# bpf_boot [RIG_OPTION]...
bpf_boot() {
	guest_boot --copy "$TOP/tests/lib/bpf-scene.sh=/bpf-scene.sh" "$@"
}

# scene [ARG]... <SCRIPT: guest_sh in a new directory, with the functions of bpf-scene.sh.
scene() {
	{
		printf '%s' '. /bpf-scene.sh; '
		cat
	} | guest_sh "$@"
}

# A line for each report and scope in $output: "[CGROUP or THREAD] BIG SMALL", of the event `work`.
works() {
	json '[.counters[] | select(.event == "work") | .scope = (.cgroup // .thread // "")]
		| group_by(.scope)[]
		| [(.[0].scope | select(. != "")), (sort_by(.pmu) | reverse[].value)] | join(" ")'
}

# assert_works LINE...: BPF has counted these, and nothing was lost or estimated.
assert_works() {
	assert_equal "$(works)" "$(printf '%s\n' "$@")"
	assert_json '.counters[] | select(.event == "work") | .backend == "bpf" and .value == .raw'
	assert_json '.warnings | all(test("^CPU |no cgroup|had just returned|also holds the work"))'
}
