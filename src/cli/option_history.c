// SPDX-License-Identifier: BSD-2-Clause
#include "cli/option_history.h"

#include "util/str.h"

/*
 * The long options of all our programs, oldest first, with a space on each side of every name.
 * Never change an entry: a release adds one at the end, with the names that are new in it.
 */
static const char *const generations[] = {
	/* perf stat's, but for --null: it would win --n, which perf finds ambiguous. */
	" "
	"all-cpus all-kernel all-user append big-num bpf-attr-map bpf-counters bpf-prog cgroup "
	"control cpu cputype delay detailed event field-separator filter for-each-cgroup help "
	"hybrid-merge interval-clear interval-count interval-print iostat json-output log-fd "
	"metric-no-group metric-no-merge metric-no-threshold metric-only metrics output "
	"per-cache per-cluster per-core per-die per-node per-socket per-thread "
	"percore-show-thread pfm-events pid post pre quiet record-tpebs repeat scale smi-cost "
	"summary sync table td-level tid timeout topdown transaction verbose ",

	/* The first release's. */
	" "
	"aggr baseline client-timeout compare csv-summary desc details event-dir explain "
	"fail-if forget format inherit json list listen long-desc merge metric-file no-aggr "
	"no-all-cpus no-all-kernel no-all-user no-append no-big-num no-bpf-counters "
	"no-csv-summary no-desc no-detailed no-hybrid-merge no-inherit no-interval-clear "
	"no-json-output no-merge no-metric-only no-null no-off-cpu no-per-cache no-per-cluster "
	"no-per-core no-per-die no-per-node no-per-socket no-per-thread no-quiet no-scale "
	"no-strict no-summary no-sync no-table no-topdown no-verbose null off-cpu "
	"off-cpu-thresh pin refresh save strict topology version warmup ",

	/* The second release's. */
	" "
	"affinity by core-types debug deprecated diff fail-unsure function hide-zero-events "
	"interval known-loop limit match max-cgroups name no-affinity no-details "
	"no-hide-zero-events no-json no-long-desc no-metric-no-group no-metric-no-merge "
	"no-metric-no-threshold no-per-core-type no-per-process no-percore-show-thread "
	"no-raw-dump no-regions once param per-core-type per-process perf-dialect pmu-filter "
	"raw-dump regions self-test series sort tpebs-mode unit ",
};

unsigned int option_generation(const char *name)
{
	scoped_mem char *word = str_fmt(" %s ", name);
	unsigned int generation = 0;

	while (generation < ARRAY_SIZE(generations) && !strstr(generations[generation], word))
		generation++;
	return generation;
}
