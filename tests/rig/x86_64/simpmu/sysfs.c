// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Each PMU's files in sysfs, with the names and encodings of the real drivers. */
#include "simpmu.h"

static ssize_t cpus_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct cpumask online;

	cpumask_and(&online, &to_sim(dev_get_drvdata(dev))->cpus, cpu_online_mask);
	return sprintf(buf, "%*pbl\n", cpumask_pr_args(&online));
}

/* clang-format off */
#define TEXT(file, text) \
	(&((struct perf_pmu_events_attr[]){ \
		{ .attr = { { .name = file, .mode = 0444 }, perf_event_sysfs_show }, .event_str = text } \
	})[0].attr.attr)
#define DIRECTORY(dir, ...) \
	(&(const struct attribute_group){ .name = dir, .attrs = (struct attribute *[]){ __VA_ARGS__, NULL } })
#define CPU_LIST(name) \
	DIRECTORY(NULL, &((struct device_attribute[]){ __ATTR(name, 0444, cpus_show, NULL) })[0].attr)

#define CORE_FORMAT DIRECTORY("format", \
	TEXT("event", "config:0-7"), TEXT("umask", "config:8-15"), TEXT("edge", "config:18"), \
	TEXT("inv", "config:23"), TEXT("cmask", "config:24-31"), TEXT("offcore_rsp", "config1:0-63"), \
	TEXT("ldlat", "config1:0-15"), TEXT("frontend", "config1:0-23"))
#define CORE_EVENTS \
	TEXT("cpu-cycles", "event=0x3c"), TEXT("instructions", "event=0xc0"), \
	TEXT("ref-cycles", "event=0x3c,umask=0x01"), TEXT("bus-cycles", "event=0x3c,umask=0x01"), \
	TEXT("cache-references", "event=0x2e,umask=0x4f"), TEXT("cache-misses", "event=0x2e,umask=0x41"), \
	TEXT("branch-instructions", "event=0xc4"), TEXT("branch-misses", "event=0xc5"), \
	TEXT("cpu-tag", "event=0xf0"), TEXT("work", "event=0xf1"), TEXT("never", "event=0xf2")
#define UNCORE_FORMAT DIRECTORY("format", TEXT("event", "config:0-7"), TEXT("umask", "config:8-15"))

static const struct attribute_group *big_files[] = {
	CPU_LIST(cpus), CORE_FORMAT,
	DIRECTORY("events", CORE_EVENTS, TEXT("slots", "event=0x00,umask=0x4"),
		  TEXT("topdown-retiring", "event=0x00,umask=0x80"),
		  TEXT("topdown-bad-spec", "event=0x00,umask=0x81"),
		  TEXT("topdown-fe-bound", "event=0x00,umask=0x82"),
		  TEXT("topdown-be-bound", "event=0x00,umask=0x83"),
		  TEXT("topdown-heavy-ops", "event=0x00,umask=0x84"),
		  TEXT("topdown-br-mispredict", "event=0x00,umask=0x85"),
		  TEXT("topdown-fetch-lat", "event=0x00,umask=0x86"),
		  TEXT("topdown-mem-bound", "event=0x00,umask=0x87")),
	NULL,
};

static const struct attribute_group *small_files[] = {
	CPU_LIST(cpus), CORE_FORMAT,
	DIRECTORY("events", CORE_EVENTS,
		  TEXT("topdown-retiring", "event=0xc2,umask=0x0"),
		  TEXT("topdown-bad-spec", "event=0x73,umask=0x0"),
		  TEXT("topdown-fe-bound", "event=0x71,umask=0x0"),
		  TEXT("topdown-be-bound", "event=0x74,umask=0x0")),
	NULL,
};

static const struct attribute_group *imc_files[] = {
	CPU_LIST(cpumask), UNCORE_FORMAT,
	DIRECTORY("events",
		  TEXT("cas_count_read", "event=0x04,umask=0x03"),
		  TEXT("cas_count_read.scale", "6.103515625e-5"), TEXT("cas_count_read.unit", "MiB"),
		  TEXT("cas_count_write", "event=0x04,umask=0x0c"),
		  TEXT("cas_count_write.scale", "6.103515625e-5"), TEXT("cas_count_write.unit", "MiB")),
	NULL,
};

static const struct attribute_group *power_files[] = {
	CPU_LIST(cpumask), UNCORE_FORMAT,
	DIRECTORY("events", TEXT("energy-pkg", "event=0x02"),
		  TEXT("energy-pkg.scale", "2.3283064365386962890625e-10"),
		  TEXT("energy-pkg.unit", "Joules")),
	NULL,
};

/* AMD has one core PMU for all CPUs, so it lists none. */
static const struct attribute_group *amd_files[] = {
	DIRECTORY("format", TEXT("event", "config:0-7,32-35"), TEXT("umask", "config:8-15"),
		  TEXT("edge", "config:18"), TEXT("inv", "config:23"), TEXT("cmask", "config:24-31")),
	DIRECTORY("events", TEXT("cpu-cycles", "event=0x76"), TEXT("instructions", "event=0xc0"),
		  TEXT("cache-references", "event=0x60,umask=0xff"),
		  TEXT("cache-misses", "event=0x64,umask=0x09"),
		  TEXT("branch-instructions", "event=0xc2"), TEXT("branch-misses", "event=0xc3"),
		  TEXT("stalled-cycles-frontend", "event=0xa9"),
		  TEXT("cpu-tag", "event=0xf0"), TEXT("work", "event=0xf1"), TEXT("never", "event=0xf2")),
	NULL,
};

static const struct attribute_group *power_core_files[] = {
	CPU_LIST(cpumask), DIRECTORY("format", TEXT("event", "config:0-7")),
	DIRECTORY("events", TEXT("energy-core", "event=0x01"),
		  TEXT("energy-core.scale", "2.3283064365386962890625e-10"),
		  TEXT("energy-core.unit", "Joules")),
	NULL,
};

static const struct attribute_group *cstate_core_files[] = {
	CPU_LIST(cpumask), DIRECTORY("format", TEXT("event", "config:0-63")),
	DIRECTORY("events", TEXT("c6-residency", "event=0x02")),
	NULL,
};
/* clang-format on */

const struct attribute_group **sim_sysfs_files(enum kind kind)
{
	static const struct attribute_group **const files[] = {
		[BIG] = big_files,
		[SMALL] = small_files,
		[AMD] = amd_files,
		[IMC] = imc_files,
		[POWER] = power_files,
		[CSTATE_CORE] = cstate_core_files,
		[POWER_CORE] = power_core_files,
	};

	return files[kind];
}
