// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/generic.h"

#define HARDWARE(id) EVENT_PMU, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) EVENT_SOFTWARE, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define MSEC .unit = "msec", .scale = 1e-6 /* counted in ns */
#define CACHE_CONFIG(cache, op, result) ((cache) | (op) << 8 | (result) << 16)
#define CACHE_EVENT(name, cache, op, result, arm_name)                                         \
	{                                                                                      \
		name, NULL, EVENT_PMU, PERF_TYPE_HW_CACHE,                                     \
			CACHE_CONFIG(PERF_COUNT_HW_CACHE_##cache, PERF_COUNT_HW_CACHE_OP_##op, \
				     PERF_COUNT_HW_CACHE_RESULT_##result),                     \
			.arm_names = {                                                         \
				arm_name                                                       \
			}                                                                      \
	}
#define LOADS(name, cache, arm_access, arm_miss)                     \
	CACHE_EVENT(name "-loads", cache, READ, ACCESS, arm_access), \
		CACHE_EVENT(name "-load-misses", cache, READ, MISS, arm_miss)
#define STORES(name, cache)                                      \
	CACHE_EVENT(name "-stores", cache, WRITE, ACCESS, NULL), \
		CACHE_EVENT(name "-store-misses", cache, WRITE, MISS, NULL)
#define PREFETCHES(name, cache)                                         \
	CACHE_EVENT(name "-prefetches", cache, PREFETCH, ACCESS, NULL), \
		CACHE_EVENT(name "-prefetch-misses", cache, PREFETCH, MISS, NULL)

static const struct generic_event generic_events[] = {
	{ "cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "Core clock cycles while not halted",
	  .arm_names = { "cpu_cycles" } },
	{ "instructions", NULL, HARDWARE(INSTRUCTIONS), "Instructions retired",
	  .arm_names = { "inst_retired" } },
	{ "cache-references", NULL, HARDWARE(CACHE_REFERENCES),
	  "Cache accesses: last level on Intel, L2 on AMD, L1 data on Arm",
	  .arm_names = { "l1d_cache" } },
	{ "cache-misses", NULL, HARDWARE(CACHE_MISSES), "Those of cache-references that missed",
	  .arm_names = { "l1d_cache_refill" } },
	{ "branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "Branches retired",
	  .arm_names = { "br_retired", "pc_write_retired" } },
	{ "branch-misses", NULL, HARDWARE(BRANCH_MISSES), "Branches mispredicted",
	  .arm_names = { "br_mis_pred" } },
	{ "bus-cycles", NULL, HARDWARE(BUS_CYCLES), "Bus clock cycles",
	  .arm_names = { "bus_cycles" } },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
	  "Cycles stalled on fetching and decoding", .arm_names = { "stall_frontend" } },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
	  "Cycles stalled on execution and memory", .arm_names = { "stall_backend" } },
	{ "ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES),
	  "Cycles of a fixed clock while not halted" },

	LOADS("L1-dcache", L1D, "l1d_cache", "l1d_cache_refill"),
	STORES("L1-dcache", L1D),
	PREFETCHES("L1-dcache", L1D),
	LOADS("L1-icache", L1I, "l1i_cache", "l1i_cache_refill"),
	PREFETCHES("L1-icache", L1I),
	LOADS("LLC", LL, "ll_cache_rd", "ll_cache_miss_rd"),
	STORES("LLC", LL),
	PREFETCHES("LLC", LL),
	LOADS("dTLB", DTLB, "l1d_tlb", "l1d_tlb_refill"),
	STORES("dTLB", DTLB),
	PREFETCHES("dTLB", DTLB),
	LOADS("iTLB", ITLB, "l1i_tlb", "l1i_tlb_refill"),
	LOADS("branch", BPU, "br_pred", "br_mis_pred"),
	LOADS("node", NODE, NULL, NULL),
	STORES("node", NODE),
	PREFETCHES("node", NODE),

	{ "cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "Time on each CPU's clock", MSEC },
	{ "task-clock", NULL, SOFTWARE(TASK_CLOCK), "Time that tasks spent on a CPU", MSEC },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults" },
	{ "minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "Page faults that needed no I/O" },
	{ "major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "Page faults that needed I/O" },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES),
	  "Switches from one task to another" },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS),
	  "Moves of a task to another CPU" },
	{ "alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS),
	  "Unaligned accesses that the kernel fixed up" },
	{ "emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS),
	  "Instructions that the kernel emulated" },
	{ "cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES),
	  "Switches to a task of another cgroup" },
	{ "dummy", NULL, SOFTWARE(DUMMY), "Counts nothing" },
	{ "bpf-output", NULL, SOFTWARE(BPF_OUTPUT),
	  "Carries a BPF program's output; counts nothing" },

	{ "duration_time", NULL, EVENT_TOOL, 0, TOOL_DURATION, "Wall time", "ns" },
	{ "user_time", NULL, EVENT_TOOL, 0, TOOL_USER, "CPU time in user mode", "ns" },
	{ "system_time", NULL, EVENT_TOOL, 0, TOOL_SYSTEM, "CPU time in the kernel", "ns" },
	{ "max-rss", NULL, EVENT_TOOL, 0, TOOL_MAX_RSS, "The command's peak resident memory",
	  "KiB" },
	{ "num_cpus", NULL, EVENT_TOOL, 0, TOOL_NUM_CPUS, "CPUs that are present" },
	{ "num_cpus_online", NULL, EVENT_TOOL, 0, TOOL_NUM_CPUS_ONLINE, "CPUs that are online" },
	{ "num_cores", NULL, EVENT_TOOL, 0, TOOL_NUM_CORES, "Cores that have a CPU online" },
	{ "num_dies", NULL, EVENT_TOOL, 0, TOOL_NUM_DIES, "Dies that have a CPU online" },
	{ "num_packages", NULL, EVENT_TOOL, 0, TOOL_NUM_PACKAGES,
	  "Packages that have a CPU online" },
	{ "smt_on", NULL, EVENT_TOOL, 0, TOOL_SMT_ON, "1 if some core has several CPUs online" },
	{ "has_pmem", NULL, EVENT_TOOL, 0, TOOL_HAS_PMEM, "1 if there is persistent memory" },
#if defined(__x86_64__) || defined(__i386__)
	{ "system_tsc_freq", NULL, EVENT_TOOL, 0, TOOL_TSC_FREQ,
	  "Ticks of the time stamp counter in a second" },
#endif
	{ "core_wide", NULL, EVENT_TOOL, 0, TOOL_CORE_WIDE, "1 if the target is whole cores" },
	{ "target_cpu", NULL, EVENT_TOOL, 0, TOOL_TARGET_CPU,
	  "1 if the target is CPUs, not tasks" },

	{ "off-cpu", NULL, EVENT_OFF_CPU, 0, OFF_CPU_ALL,
	  "Time that tasks spent off a CPU (needs BPF)", MSEC },
	{ "off-cpu-sleep", NULL, EVENT_OFF_CPU, 0, OFF_CPU_SLEEP,
	  "Time in interruptible sleep (needs BPF)", MSEC },
	{ "off-cpu-blocked", NULL, EVENT_OFF_CPU, 0, OFF_CPU_BLOCKED,
	  "Time in uninterruptible sleep (needs BPF)", MSEC },
	{ "off-cpu-runqueue", NULL, EVENT_OFF_CPU, 0, OFF_CPU_RUNQUEUE,
	  "Time spent waiting for a CPU (needs BPF)", MSEC },
};

/* A cache event's name is CACHE[-OP][-RESULT]. Each table is indexed by the kernel's number. */
struct cache_word {
	const char *meaning;
	const char *spellings[5];
};

static const struct cache_word caches[] = {
	{ "Level 1 data cache", { "L1-dcache", "l1-d", "l1d", "L1-data" } },
	{ "Level 1 instruction cache", { "L1-icache", "l1-i", "l1i", "L1-instruction" } },
	{ "Last level cache", { "LLC", "L2" } },
	{ "Data TLB", { "dTLB", "d-tlb", "Data-TLB" } },
	{ "Instruction TLB", { "iTLB", "i-tlb", "Instruction-TLB" } },
	{ "Branch predictor", { "branch", "branches", "bpu", "btb", "bpc" } },
	{ "Local memory", { "node" } },
};

static const struct cache_word cache_ops[] = {
	{ "reads", { "load", "loads", "read" } },
	{ "writes", { "store", "stores", "write" } },
	{ "prefetches", { "prefetch", "prefetches", "speculative-read", "speculative-load" } },
};

static const struct cache_word cache_results[] = {
	{ "", { "refs", "Reference", "ops", "access" } },
	{ " that missed", { "misses", "miss" } },
};

/* If *@cursor starts with one of the words, move past it and any dash, and return its number. */
static int take_word(const char **cursor, const struct cache_word *words, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		for (size_t j = 0; j < ARRAY_SIZE(words->spellings) && words[i].spellings[j]; j++) {
			size_t len = strlen(words[i].spellings[j]);
			const char *end;

			if (strncasecmp(*cursor, words[i].spellings[j], len) != 0)
				continue;
			end = *cursor + len;
			if (!*end || (*end == '-' && end[1])) {
				*cursor = end + !!*end;
				return i;
			}
		}
	}
	return -1;
}

static const struct generic_event *cache_named(const char *name)
{
	int cache = take_word(&name, caches, ARRAY_SIZE(caches));
	int op = take_word(&name, cache_ops, ARRAY_SIZE(cache_ops));
	int result = take_word(&name, cache_results, ARRAY_SIZE(cache_results));

	if (op < 0)
		op = take_word(&name, cache_ops, ARRAY_SIZE(cache_ops));
	if (cache < 0 || *name)
		return NULL;
	return generic_coded(PERF_TYPE_HW_CACHE,
			     CACHE_CONFIG(cache, op < 0 ? 0 : op, result < 0 ? 0 : result));
}

const struct generic_event *generic_at(size_t index)
{
	return index < ARRAY_SIZE(generic_events) ? &generic_events[index] : NULL;
}

static bool is_called(const struct generic_event *event, const char *name)
{
	return !strcasecmp(event->name, name) ||
	       (event->other_name && !strcasecmp(event->other_name, name));
}

const struct generic_event *generic_named(const char *name)
{
	for (size_t i = 0; generic_at(i); i++)
		if (is_called(generic_at(i), name))
			return generic_at(i);
	return cache_named(name);
}

const struct generic_event *generic_coded(uint32_t type, uint64_t config)
{
	const struct generic_event *event;

	for (size_t i = 0; (event = generic_at(i)); i++)
		if ((event->kind == EVENT_PMU || event->kind == EVENT_SOFTWARE) &&
		    event->type == type && event->config == config)
			return event;
	return NULL;
}

const struct generic_event *generic_of_alias(const char *alias)
{
	const struct generic_event *event;

	for (size_t i = 0; (event = generic_at(i)); i++)
		if (event->kind == EVENT_PMU && event->type == PERF_TYPE_HARDWARE &&
		    (is_called(event, alias) || str_equal(event->arm_names[0], alias)))
			return event;
	return NULL;
}

const char *generic_class(const struct generic_event *event)
{
	if (event->kind == EVENT_PMU)
		return event->type == PERF_TYPE_HARDWARE ? "hardware" : "cache";
	return event->kind == EVENT_SOFTWARE ? "software" : "tool";
}

char *generic_describe(const struct generic_event *event)
{
	if (event->description)
		return str_dup(event->description);
	return str_fmt("%s %s%s", caches[event->config & 0xff].meaning,
		       cache_ops[event->config >> 8 & 0xff].meaning,
		       cache_results[event->config >> 16].meaning);
}

uint64_t generic_intel_config(uint64_t config)
{
	static const struct {
		uint16_t made_up, real;
	} codes[] = {
		{ 0x0100, 0x00c0 }, /* instructions */
		{ 0x0200, 0x003c }, /* cycles */
		{ 0x0500, 0x0073 }, /* Skymont's bad speculation, */
		{ 0x0600, 0x019c }, /* front-end bound */
		{ 0x0700, 0x02c2 }, /* and retiring */
	};

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		if ((config & 0xffff) == codes[i].made_up)
			return config - codes[i].made_up + codes[i].real;
	return config;
}
