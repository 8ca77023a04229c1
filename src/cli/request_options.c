// SPDX-License-Identifier: BSD-2-Clause
#include "cli/request_options.h"

#include <limits.h>
#include <sys/param.h>

#include "util/clock.h"
#include "util/file.h"

#define CACHE_LEVEL_LIMIT 4
#define THRESH_LIMIT_MS INT_MAX

enum {
	KEY_PFM_EVENTS = KEY_LONG,
	KEY_FILTER,
	KEY_CPUTYPE,
	KEY_CORE_TYPES,
	KEY_EVENT_DIR,
	KEY_ALL_USER,
	KEY_ALL_KERNEL,
	KEY_METRIC_FILE,
	KEY_TOPDOWN,
	KEY_TD_LEVEL,
	KEY_EACH_CGROUP,
	KEY_PER_THREAD,
	KEY_PER_PROCESS,
	KEY_FUNCTION,
	KEY_REGIONS,
	KEY_HYBRID_MERGE,
	KEY_SCALE,
	KEY_BPF,
	KEY_BPF_SHARE,
	KEY_OFF_CPU,
	KEY_OFF_CPU_THRESH,
	KEY_PER, /* plus an enum topo_level */
};

static const struct argp_option request_table[] = {
	HEADING("Events:", 1),
	VALUE("event", 'e', "LIST", "Count these events"),
	VALUE("pfm-events", KEY_PFM_EVENTS, "LIST", "Count these events, in libpfm4's syntax"),
	VALUE("filter", KEY_FILTER, "EXPR", "Filter the tracepoints of the -e before it"),
	SWITCH("detailed", 'd', "Add cache events; up to three times"),
	SWITCH("null", 'n', "Count no default events"),
	VALUE("cputype", KEY_CPUTYPE, "TYPES", "Count on these core types: p, zen5c, little, ..."),
	VALUE("core-types", KEY_CORE_TYPES, "SPEC", "Say what the core types are: NAME=CPUS;..."),
	VALUE("event-dir", KEY_EVENT_DIR, "DIR", "Read the vendor's events and metrics from DIR"),
	SWITCH("all-user", KEY_ALL_USER, "Count in user mode only"),
	SWITCH("all-kernel", KEY_ALL_KERNEL, "Count in kernel mode only"),

	HEADING("Metrics:", 2),
	VALUE("metrics", 'M', "LIST", "Work out these metrics or metric groups"),
	VALUE("metric-file", KEY_METRIC_FILE, "FILE", "Read more metrics from FILE"),
	OPTIONAL("topdown", KEY_TOPDOWN, "auto", "Break down the slots; auto finds the bottleneck"),
	UNLISTED("no-topdown", KEY_TOPDOWN | KEY_NEGATED, NULL),
	VALUE("td-level", KEY_TD_LEVEL, "N", "Take --topdown N levels deep (default 1)"),

	HEADING("CPUs and cgroups:", 3),
	SWITCH("all-cpus", 'a', "Count everything on all CPUs"),
	VALUE("cpu", 'C', "LIST", "Count everything on these CPUs: 0,2-3,lp-e"),
	VALUE("cgroup", 'G', "LIST", "Count the events before it in these cgroups"),
	VALUE("for-each-cgroup", KEY_EACH_CGROUP, "LIST", "Count every event in each cgroup"),

	HEADING("Rows:", 5),
	NO_SWITCH("aggr", 'A', "One row for each CPU and PMU"),
	NO_SWITCH("merge", KEY_PER + TOPO_CPU, "The same as -A"),
	SWITCH("per-core", KEY_PER + TOPO_CORE, "One row for each core"),
	OPTIONAL("per-cache", KEY_PER + TOPO_CACHE, "Ln",
		 "One row for each cache (default: last level)"),
	UNLISTED("no-per-cache", (KEY_PER + TOPO_CACHE) | KEY_NEGATED, NULL),
	SWITCH("per-cluster", KEY_PER + TOPO_CLUSTER, "One row for each cluster"),
	SWITCH("per-die", KEY_PER + TOPO_DIE, "One row for each die"),
	SWITCH("per-socket", KEY_PER + TOPO_SOCKET, "One row for each socket"),
	SWITCH("per-node", KEY_PER + TOPO_NODE, "One row for each NUMA node"),
	SWITCH("per-core-type", KEY_PER + TOPO_CORE_TYPE, "One row for each core type"),
	SWITCH("hybrid-merge", KEY_HYBRID_MERGE, "One row for all core types: the true total"),
	FLAG("scale", KEY_SCALE, "Estimate multiplexed counts (default)"),
	FLAG("no-scale", KEY_SCALE | KEY_NEGATED, "Print multiplexed counts as they were read"),

	HEADING("BPF:", 6),
	SWITCH("bpf-counters", KEY_BPF, "Share hardware counters, through BPF"),
	VALUE("bpf-attr-map", KEY_BPF_SHARE, "PATH", "Share only with those that give this PATH"),
	SWITCH("off-cpu", KEY_OFF_CPU, "Add time asleep, blocked and in the run queue"),
	VALUE("off-cpu-thresh", KEY_OFF_CPU_THRESH, "MS", "Also list the longest waits above MS"),
	{ 0 },
};

static const struct argp_option task_table[] = {
	HEADING("Tasks and BPF programs:", 4),
	VALUE("pid", 'p', "LIST", "Count every thread of these processes"),
	VALUE("tid", 't', "LIST", "Count these threads"),
	NO_SWITCH("inherit", 'i', "Leave out threads and children made later"),
	SWITCH("per-thread", KEY_PER_THREAD, "One row for each thread"),
	SWITCH("per-process", KEY_PER_PROCESS, "One row for each process"),
	VALUE("function", KEY_FUNCTION, "LIST", "Count inside these functions: [FILE:]GLOB,..."),
	SWITCH("regions", KEY_REGIONS, "Count the regions that the command marks"),
	VALUE("bpf-prog", 'b', "LIST", "Count inside these BPF programs"),
	{ 0 },
};

/* Of several levels, the first of these wins. Rows for tasks yield only to -A. */
static const enum topo_level level_precedence[] = {
	TOPO_CPU, TOPO_CORE, TOPO_CACHE, TOPO_CLUSTER, TOPO_DIE, TOPO_SOCKET, TOPO_NODE,
};

static struct error *add_pids(struct pids *pids, const char *list)
{
	scoped_mem char *words = str_dup(list);
	size_t before = pids->n;

	/* pidof puts spaces between its numbers, and pgrep newlines. */
	for (char *rest = words, *number; (number = strsep(&rest, ", \t\r\n\v\f"));)
		if (*number)
			TRY(option_int(number, 1, INT_MAX, vec_add(pids)));
	return pids->n == before ? error_new(EINVAL, NULL, "the list is empty") : NULL;
}

/* Without quotes, -p $(pidof NAME) gives several words. A program may be named by digits too. */
static bool is_another_pid(int key, const char *word)
{
	return (key == 'p' || key == 't') && *word && !word[strspn(word, "0123456789")] &&
	       !file_is_in_path(word);
}

static void add_events(struct request *request, const char *list, enum event_syntax syntax)
{
	vec_push(&request->events, (struct event_option){ .list = list, .syntax = syntax });
}

static struct error *add_filter(struct request_options *options, const char *filter)
{
	if (!options->request.events.n)
		return error_new(EINVAL,
				 "for example: -e sched:sched_switch --filter 'prev_pid == 1'",
				 "it must follow the -e of a tracepoint");

	struct event_option *last = &options->request.events.at[options->request.events.n - 1];

	if (last->filter) {
		strings_addf(&options->owned, "(%s) && (%s)", last->filter, filter);
		filter = options->owned.at[options->owned.n - 1];
	}
	last->filter = filter;
	return NULL;
}

static void add_functions(struct request_options *options, const char *list)
{
	const char **all = &options->request.selection.functions;

	strings_addf(&options->owned, "%s%s%s", *all ?: "", *all ? "," : "", list);
	*all = options->owned.at[options->owned.n - 1];
}

static void add_cgroups(struct request *request, const char *list)
{
	vec_push(&request->cgroups, (struct cgroup_option){ list, request->events.n });
}

static struct error *set_level(struct request_options *options, enum topo_level level, bool on,
			       const char *cache)
{
	options->levels = on ? options->levels | 1U << level : options->levels & ~(1U << level);
	if (level == TOPO_CACHE)
		options->request.cache_level = 0;
	if (!cache || ((*cache == 'L' || *cache == 'l') &&
		       str_to_int(cache + 1, 1, CACHE_LEVEL_LIMIT, &options->request.cache_level)))
		return NULL;

	scoped_mem char *shown = str_excerpt(cache);

	return error_new(EINVAL, "the levels are L1 to L4, as in --per-cache=L2",
			 "'%s' is not a cache level", shown);
}

/* As in perf, 0 is the default. */
static struct error *set_topdown_level(struct request *request, const char *arg)
{
	TRY(option_int(arg, 0, TOPDOWN_LEVEL_LIMIT, &request->topdown_level));
	request->topdown_depth = request->topdown_level;
	request->topdown_level = request->topdown_level ?: 1;
	return NULL;
}

static struct error *set_topdown(struct request *request, bool on, const char *arg)
{
	if (arg && !str_equal(arg, "auto"))
		return error_new(EINVAL, "--td-level takes a number of levels",
				 "the only value is auto");
	request->topdown_level = on ? request->topdown_level ?: 1 : 0;
	request->topdown_auto = arg;
	return NULL;
}

static struct error *set_thresh(struct request *request, const char *arg)
{
	double ms;

	if (!option_to_ms(arg, &ms) || ms * NS_PER_MS < 1 || ms > THRESH_LIMIT_MS) {
		scoped_mem char *shown = str_excerpt(arg);

		return error_new(EINVAL, NULL,
				 "'%s' is not a number of milliseconds above 0 and up to %d", shown,
				 THRESH_LIMIT_MS);
	}
	request->selection.off_cpu_thresh_ns = ms * NS_PER_MS;
	request->off_cpu = true;
	return NULL;
}

static struct error *apply(void *input, int key, const char *arg)
{
	struct request_options *options = input;
	struct request *request = &options->request;
	bool on = !(key & KEY_NEGATED);

	/* clang-format off */
	switch (key & ~KEY_NEGATED) {
	case 'e':		 add_events(request, arg, SYNTAX_PERF); break;
	case KEY_PFM_EVENTS:	 add_events(request, arg, SYNTAX_LIBPFM); break;
	case KEY_FILTER:	 return add_filter(options, arg);
	case 'd':		 request->detail = on ? MIN(request->detail + 1, DETAIL_LIMIT) : 0; break;
	case 'n':		 request->no_defaults = on; break;
	case KEY_CPUTYPE:	 request->cputype = arg; break;
	case KEY_CORE_TYPES:	 options->core_types = arg; break;
	case KEY_EVENT_DIR:	 request->event_dir = arg; break;
	case KEY_ALL_USER:	 request->all_user = on; break;
	case KEY_ALL_KERNEL:	 request->all_kernel = on; break;
	case 'M':		 vec_push(&request->metrics, arg); break;
	case KEY_METRIC_FILE:	 vec_push(&request->metric_files, arg); break;
	case KEY_TOPDOWN:	 return set_topdown(request, on, arg);
	case KEY_TD_LEVEL:	 return set_topdown_level(request, arg);
	case 'a':		 options->all_cpus = on; break;
	case 'C':		 request->cpus = arg; break;
	case 'G':		 add_cgroups(request, arg); break;
	case KEY_EACH_CGROUP:	 request->selection.each_cgroup = arg; break;
	case 'p':		 return add_pids(&request->selection.pids, arg);
	case 't':		 return add_pids(&request->selection.tids, arg);
	case 'i':		 request->selection.no_inherit = on; break;
	case KEY_PER_THREAD:	 request->selection.per_thread = on; break;
	case KEY_PER_PROCESS:	 request->selection.per_process = on; break;
	case KEY_FUNCTION:	 add_functions(options, arg); break;
	case KEY_REGIONS:	 request->selection.regions = on; break;
	case 'b':		 request->selection.progs = arg; break;
	case KEY_HYBRID_MERGE:	 request->hybrid_merge = on; break;
	case KEY_SCALE:		 request->no_scale = !on; break;
	case KEY_BPF:		 request->bpf = on; break;
	case KEY_BPF_SHARE:	 request->selection.bpf_share = arg; break;
	case KEY_OFF_CPU:	 request->off_cpu = on; break;
	case KEY_OFF_CPU_THRESH: return set_thresh(request, arg);
	case 'A':		 return set_level(options, TOPO_CPU, on, NULL);
	default:		 return set_level(options, (key & ~KEY_NEGATED) - KEY_PER, on, arg);
	}
	/* clang-format on */
	return NULL;
}

struct option_set request_option_set(struct request_options *options)
{
	return (struct option_set){ request_table, apply, options };
}

struct option_set task_option_set(struct request_options *options)
{
	return (struct option_set){ task_table, apply, options, is_another_pid };
}

static void choose_rows(struct request_options *options)
{
	struct request *request = &options->request;

	for (size_t i = 0; i < ARRAY_SIZE(level_precedence) && !request->level; i++)
		if (options->levels & 1U << level_precedence[i])
			request->level = level_precedence[i];
	if (request->selection.regions) {
		request->selection.regions_per_thread = request->selection.per_thread;
		request->selection.per_thread = false;
	}
	if (request->level == TOPO_CPU)
		request->selection.per_thread = request->selection.per_process = false;
	if (task_row_target(&request->selection))
		request->level = TOPO_MACHINE;
	if (options->levels & 1U << TOPO_CORE_TYPE)
		request->level = TOPO_CORE_TYPE;
}

static void choose_target(struct request_options *options, bool has_command)
{
	struct request *request = &options->request;

	if (request->selection.progs) {
		request->target = &target_progs;
	} else if (request->selection.pids.n || request->selection.tids.n) {
		request->target = &target_tasks;
		if (options->all_cpus || request->cpus)
			strings_addf(&options->warnings, "%s is ignored beside %s",
				     request->cpus ? "-C" : "-a",
				     request->selection.pids.n ? "-p" : "-t");
		request->cpus = NULL;
	} else if (options->all_cpus || request->cpus || !has_command) {
		request->target =
			task_row_target(&request->selection) ? &target_every_task : &target_cpus;
	} else {
		request->target = &target_command;
	}
}

/* --per-thread with -p, -t or -a was released with rows for the first threads alone. */
static void choose_own_rows(struct request *request)
{
	struct selection *selection = &request->selection;

	selection->own_rows = selection->per_process ||
			      (selection->per_thread && request->target == &target_command);
}

static struct error *check_conflicts(const struct request *request)
{
	bool cgroups = request->cgroups.n || request->selection.each_cgroup;
	bool tasks = request->selection.pids.n || request->selection.tids.n;
	bool per_process = request->selection.per_process, regions = request->selection.regions;
	const struct option_rule rules[] = {
		{ request->all_user && request->all_kernel,
		  "--all-user and --all-kernel exclude each other", "give neither to count both" },
		{ request->cgroups.n && request->selection.each_cgroup,
		  "-G and --for-each-cgroup exclude each other",
		  "--for-each-cgroup counts every event in each cgroup; -G pairs them one to one" },
		{ request->selection.progs && (tasks || cgroups || request->selection.per_thread),
		  "-b counts BPF programs, whichever task or cgroup they run in",
		  "leave out -p, -t, -G, --for-each-cgroup and --per-thread" },
		{ cgroups && request->selection.per_thread, "--per-thread cannot divide a cgroup",
		  "give its processes to -p" },
		{ request->selection.per_thread && request->cpus,
		  "--per-thread follows threads to every CPU", "leave out -C" },
		{ per_process && request->selection.per_thread,
		  "--per-process and --per-thread exclude each other", "choose one kind of row" },
		{ per_process && request->selection.progs,
		  "-b counts BPF programs, whichever process they run in",
		  "leave out --per-process" },
		{ per_process && cgroups, "--per-process cannot divide a cgroup",
		  "give its processes to -p" },
		{ per_process && request->cpus, "--per-process follows processes to every CPU",
		  "leave out -C" },
		{ per_process && request->selection.tids.n,
		  "--per-process counts whole processes, and -t single threads",
		  "use -p, or --per-thread" },
		{ request->selection.functions && (cgroups || !request->target->follows_tasks),
		  "--function counts within a command, -p or -t",
		  "give one, and leave out -a, -C, -b, -G and --for-each-cgroup" },
		{ request->selection.functions && task_row_target(&request->selection),
		  "--function has a row for each function, over all threads",
		  "leave out --per-thread and --per-process; -t picks threads" },
		{ regions && (cgroups || request->target != &target_command),
		  "--regions counts within a command that hstat starts",
		  "give one, and leave out -a, -C, -p, -t, -b, -G and --for-each-cgroup" },
		{ regions && (request->selection.functions || per_process),
		  "--regions has a row for each region, or with --per-thread for each of its threads",
		  "leave out --function and --per-process" },
		{ regions && (request->bpf || request->selection.no_inherit),
		  "with --regions, each thread that has a region counts itself",
		  "leave out --bpf-counters and -i" },
	};

	return options_check(rules, ARRAY_SIZE(rules));
}

struct error *request_options_finish(struct request_options *options, bool has_command)
{
	const char *event_dir = getenv("HSTAT_EVENT_DIR");

	if (!options->request.event_dir && event_dir && *event_dir)
		options->request.event_dir = event_dir;
	if (options->levels & 1U << TOPO_CORE_TYPE && options->levels != 1U << TOPO_CORE_TYPE)
		return error_new(
			EINVAL, "choose one; -C takes a core type's name too",
			"--per-core-type excludes rows for each CPU, core, socket or the like");
	choose_rows(options);
	choose_target(options, has_command);
	choose_own_rows(&options->request);
	return check_conflicts(&options->request);
}

void request_options_deinit(struct request_options *options)
{
	request_deinit(&options->request);
	strings_deinit(&options->owned);
	strings_deinit(&options->warnings);
}
