// SPDX-License-Identifier: BSD-2-Clause
/* The built-in metrics other than top-down. Those with a .row are also perf's ratios. */
#include "pmu/metric/definition.h"

/* clang-format off */

#define SHARE(style_, name_, part, whole, unit_, groups_, description_)		\
	{ .name = (name_), .text = "100 * " part " / " whole, .row = (part),	\
	  .unit = (unit_), .style = (style_), .groups = (groups_),		\
	  .description = (description_) }

#define MPKI(name_, event, groups_, what)					\
	{ .name = (name_), .text = "1000 * " event " / instructions",		\
	  .unit = "MPKI", .groups = groups_ ";MPKI",				\
	  .description = what " per thousand instructions" }

#define UTILIZED(clock)								\
	{ .name = "cpus_utilized", .text = clock " / 1000 / duration",		\
	  .row = (clock), .unit = "CPUs utilized", .style = STYLE_UTILIZATION,	\
	  .groups = "Basic;Default", .description = "CPU time divided by wall time" }

#define AS_IN_PERF(name_, text_, unit_, description_)				\
	{ .name = (name_), .text = (text_), .unit = (unit_),			\
	  .groups = "Default", .description = (description_) }

#define STALLS(cycles)								\
	{ .name = "stalled_cycles_per_insn", .text = cycles " / instructions",	\
	  .row = "instructions", .unit = "stalled cycles per insn",		\
	  .style = STYLE_TWO_PLACES, .groups = "Stalls",			\
	  .description = "Cycles per instruction in which the worse end of the pipeline stalled" }

#define BANDWIDTH(name_, text_, description_)					\
	{ .name = (name_), .text = text_ " / duration", .unit = "MiB/s",	\
	  .groups = "Memory", .description = (description_),			\
	  .needs = "a memory controller's PMU (uncore_imc or amd_umc)" }

/* @reads and @writes are expressions that give MiB. */
#define MEMORY_CONTROLLER(reads, writes)					\
	BANDWIDTH("memory_bandwidth", "(" reads " + " writes ")",		\
		  "Memory traffic of the whole machine"),			\
	BANDWIDTH("memory_bandwidth_read", reads,				\
		  "Reads from memory by the whole machine"),			\
	BANDWIDTH("memory_bandwidth_write", writes,				\
		  "Writes to memory by the whole machine")

#define POWER(name_, domain, optional_, what)					\
	{ .name = (name_), .text = "'power/energy-" domain "/' / duration",	\
	  .unit = "W", .groups = "Energy", .description = "Power drawn by " what,\
	  .optional = (optional_) }

const struct definition general_definitions[] = {
	UTILIZED("task-clock"),
	UTILIZED("cpu-clock"),
	{ .name = "ghz", .text = "cycles / cpu_time / 1e9", .row = "cycles",
	  .unit = "GHz", .style = STYLE_THREE_PLACES, .groups = "Basic",
	  .description = "Frequency: cycles per nanosecond spent on the core type's CPUs" },
	{ .name = "ipc", .text = "instructions / cycles", .row = "instructions",
	  .unit = "insn per cycle", .style = STYLE_TWO_PLACES, .groups = "Basic",
	  .description = "Instructions per cycle" },
	{ .name = "cpi", .text = "cycles / instructions",
	  .unit = "cycles per insn", .style = STYLE_TWO_PLACES,
	  .description = "Cycles per instruction" },

	STALLS("max(stalled-cycles-frontend, stalled-cycles-backend)"),
	STALLS("stalled-cycles-frontend"),
	STALLS("stalled-cycles-backend"),
	SHARE(STYLE_PERCENT, "frontend_cycles_idle", "stalled-cycles-frontend", "cycles",
	      "% frontend cycles idle", "Stalls", "Cycles in which the front end stalled"),
	SHARE(STYLE_PERCENT, "backend_cycles_idle", "stalled-cycles-backend", "cycles",
	      "% backend cycles idle", "Stalls", "Cycles in which the back end stalled"),

	SHARE(STYLE_MISS_RATE, "branch_miss_rate", "branch-misses", "branches",
	      "% of all branches", "Basic;Branch;Default", "Branches that were mispredicted"),
	SHARE(STYLE_MISS_RATE, "cache_miss_rate", "cache-misses", "cache-references",
	      "% of all cache refs", "Basic;Cache",
	      "Cache references that missed: last level on Intel, L2 on AMD, L1 data on Arm"),
	SHARE(STYLE_MISS_RATE, "l1d_miss_rate", "L1-dcache-load-misses", "L1-dcache-loads",
	      "% of all L1-dcache accesses", "Cache;Default2", "Loads that missed the L1 data cache"),
	SHARE(STYLE_MISS_RATE, "l1i_miss_rate", "L1-icache-load-misses", "L1-icache-loads",
	      "% of all L1-icache accesses", "Cache;Default3", "Fetches that missed the L1 instruction cache"),
	SHARE(STYLE_MISS_RATE, "llc_miss_rate", "LLC-load-misses", "LLC-loads",
	      "% of all LL-cache accesses", "Cache;Default2", "Loads from the last-level cache that missed"),
	SHARE(STYLE_MISS_RATE, "dtlb_miss_rate", "dTLB-load-misses", "dTLB-loads",
	      "% of all dTLB cache accesses", "TLB;Default3", "Loads that missed the data TLB"),
	SHARE(STYLE_MISS_RATE, "itlb_miss_rate", "iTLB-load-misses", "iTLB-loads",
	      "% of all iTLB cache accesses", "TLB;Default3", "Fetches that missed the instruction TLB"),

	/* The names and units that perf 7.3 has on every machine. */
	AS_IN_PERF("cs_per_second", "1000 * context-switches / task-clock", "cs/sec",
		   "Context switches per second of CPU time"),
	AS_IN_PERF("migrations_per_second", "1000 * cpu-migrations / task-clock", "migrations/sec",
		   "Moves to another CPU per second of CPU time"),
	AS_IN_PERF("page_faults_per_second", "1000 * page-faults / task-clock", "faults/sec",
		   "Page faults per second of CPU time"),
	AS_IN_PERF("insn_per_cycle", "instructions / cycles", "instructions",
		   "The same as ipc"),
	AS_IN_PERF("cycles_frequency", "cycles / cpu_time / 1e9", "GHz", "The same as ghz"),
	AS_IN_PERF("branch_frequency", "branches / cpu_time / 1e6", "M/sec",
		   "Millions of branches per second spent on the core type's CPUs"),
	{ .name = "stalled_cycles_per_instruction", .text = "stalled_cycles_per_insn",
	  .unit = "", .groups = "Default", .optional = true,
	  .description = "The same as stalled_cycles_per_insn" },
	{ .name = "l1_prefetch_miss_rate",
	  .text = "100 * L1-dcache-prefetch-misses / L1-dcache-prefetches", .unit = "%",
	  .groups = "Default4", .description = "Prefetches that missed the L1 data cache" },

	MPKI("branch_mpki", "branch-misses", "Branch", "Mispredicted branches"),
	MPKI("cache_mpki", "cache-misses", "Cache", "Cache misses"),
	MPKI("l1d_mpki", "L1-dcache-load-misses", "Cache", "L1 data cache load misses"),
	MPKI("l1i_mpki", "L1-icache-load-misses", "Cache", "L1 instruction cache misses"),
	MPKI("llc_mpki", "LLC-load-misses", "Cache", "Last-level cache load misses"),
	MPKI("dtlb_mpki", "dTLB-load-misses", "TLB", "Data TLB load misses"),
	MPKI("itlb_mpki", "iTLB-load-misses", "TLB", "Instruction TLB misses"),

	/* Intel servers; Intel clients since Tiger Lake, and before; AMD since Zen 4. */
	MEMORY_CONTROLLER("'uncore_imc/cas_count_read/'", "'uncore_imc/cas_count_write/'"),
	MEMORY_CONTROLLER("'uncore_imc_free_running/data_read/'",
			  "'uncore_imc_free_running/data_write/'"),
	MEMORY_CONTROLLER("'uncore_imc/data_reads/'", "'uncore_imc/data_writes/'"),
	MEMORY_CONTROLLER("'amd_umc/event=0x0a,rdwrmask=1,name=umc_cas_cmd.rd/' * 64 / 1048576",
			  "'amd_umc/event=0x0a,rdwrmask=2,name=umc_cas_cmd.wr/' * 64 / 1048576"),

	POWER("power", "pkg", false, "the processor packages"),
	POWER("power_cores", "cores", true, "the cores"),
	POWER("power_ram", "ram", true, "the memory"),
	{ .name = "energy_per_instruction", .text = "1e9 * 'power/energy-pkg/' / instructions",
	  .unit = "nJ per insn", .style = STYLE_THREE_PLACES, .groups = "Energy",
	  .description = "The packages' energy divided by the instructions of all core types" },
	{}
};

/* clang-format on */
