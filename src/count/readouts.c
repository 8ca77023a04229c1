// SPDX-License-Identifier: BSD-2-Clause
#include "count/readouts.h"

#include <errno.h>
#include <math.h>

#include "pmu/event/hwmon.h"
#include "pmu/metric/constant.h"
#include "util/file.h"

static double count_allowed(const struct counter *counter, const struct cpuset *cpus)
{
	scoped(cpuset) struct cpuset *allowed = event_allowed_cpus(counter->event, cpus);

	return cpuset_count(allowed);
}

static double count_present(const struct machine *machine, const struct counter *counter)
{
	scoped_mem char *list = file_value("%s/devices/system/cpu/present", machine->sysfs);
	scoped(cpuset) struct cpuset *present = NULL;

	if (list)
		error_free(cpuset_parse(list, &present));
	return present ? count_allowed(counter, present) : NAN;
}

/* Whether each core that is counted on has all its online CPUs counted. */
static bool covers_whole_cores(const struct plan *plan)
{
	scoped(cpuset) struct cpuset *others = cpuset_minus(plan->machine->online, plan->cpus);
	scoped(lookup) struct lookup left_out = {};

	cpuset_for_each(cpu, others) {
		struct topo_id core = machine_topo_id(plan->machine, cpu, TOPO_CORE, 0);

		lookup_add(&left_out, &core, sizeof(core), 0);
	}
	cpuset_for_each(cpu, plan->cpus) {
		struct topo_id core = machine_topo_id(plan->machine, cpu, TOPO_CORE, 0);

		if (lookup_get(&left_out, &core, sizeof(core)) != NO_INDEX)
			return false;
	}
	return true;
}

/* It has no value if the core types that the event allows differ in it. */
static double common_width(const struct machine *machine, const struct counter *counter)
{
	double width = NAN;
	bool first = true;

	vec_for_each(core, &machine->cores) {
		if (count_allowed(counter, (*core)->cpus) == 0)
			continue;

		double own = constant_find("slots")->read(machine, *core);

		width = first || own == width ? own : NAN;
		first = false;
	}
	return width;
}

/* NaN if it is not known. */
static double fact_of(const struct plan *plan, const struct counter *counter)
{
	bool on_cpus = !plan->target->follows_tasks;

	switch (counter->attr.config) {
	case TOOL_NUM_CPUS:
		return count_present(plan->machine, counter);
	case TOOL_NUM_CPUS_ONLINE:
		return count_allowed(counter, plan->machine->online);
	case TOOL_SLOTS:
		return common_width(plan->machine, counter);
	case TOOL_TARGET_CPU:
		return on_cpus;
	case TOOL_CORE_WIDE:
		return on_cpus && covers_whole_cores(plan);
	default:
		return constant_find(counter->encoding->generic)->read(plan->machine, NULL);
	}
}

static struct error *find_fact(struct readout *readout, const struct plan *plan)
{
	const struct counter *counter = &plan->counters.at[readout->counter];
	double value = fact_of(plan, counter);

	if (isnan(value))
		return error_new(ENOTSUP,
				 counter->attr.config == TOOL_SLOTS ?
					 "for one core type's, write slots/cpu=PMU/" :
					 "leave it out",
				 "%s has no one value on this machine", counter->label);
	readout->last = llround(value);
	return NULL;
}

static struct error *read_sensor(const char *path, int64_t *ret)
{
	scoped_mem char *text = file_value("%s", path);
	uint64_t size;

	if (!text)
		return error_sys(errno, NULL, "cannot read %s", path);
	if (!str_to_u64(text + (*text == '-'), 10, &size) || size > INT64_MAX)
		return error_new(EINVAL, NULL, "%s holds no number", path);
	*ret = *text == '-' ? -(int64_t)size : (int64_t)size;
	return NULL;
}

struct error *readouts_open(struct readouts *readouts, const struct plan *plan)
{
	vec_for_each(counter, &plan->counters) {
		if (counter->method != METHOD_TOOL || !tool_is_readout(counter->attr.config))
			continue;

		struct readout *readout = vec_add(readouts);

		readout->counter = counter - plan->counters.at;
		if (counter->attr.config != TOOL_SENSOR)
			continue;
		readout->path = sensor_path(plan->machine, &counter->encoding->code);
		if (!counter->encoding->snapshot)
			TRY(error_prefix(read_sensor(readout->path, &readout->last), "%s",
					 counter->label));
	}
	return readouts_refresh(readouts, plan);
}

struct error *readouts_refresh(struct readouts *readouts, const struct plan *plan)
{
	vec_for_each(readout, readouts)
		if (!readout->path)
			TRY(find_fact(readout, plan));
	return NULL;
}

/* A sensor's level, or by how much its energy has grown. A reading cannot be below zero. */
static struct error *sensor_value(struct readout *readout, bool is_level, int64_t *ret)
{
	int64_t before = readout->last;

	TRY(read_sensor(readout->path, &readout->last));
	if (readout->last < 0)
		return error_new(ERANGE, NULL, "%s is below zero", readout->path);
	if (!is_level && (before < 0 || readout->last < before))
		return error_new(ERANGE, NULL, "%s has wrapped or been reset", readout->path);
	*ret = readout->last - (is_level ? 0 : before);
	return NULL;
}

void readouts_read(struct readouts *readouts, const struct plan *plan, uint64_t span_ns,
		   struct readings *readings)
{
	vec_for_each(readout, readouts) {
		const struct counter *counter = &plan->counters.at[readout->counter];
		int64_t value = readout->last;
		struct error *err =
			readout->path ? sensor_value(readout, counter->encoding->snapshot, &value) :
					NULL;

		if (err)
			notice_touch(notices_add(&readings->notices, NOTICE_SENSOR_FAILED,
						 "%s lacks a reading: %s", counter->label,
						 err->cause),
				     readout->counter);
		else
			vec_push(&readings->values,
				 (struct reading){ readout->counter, cpuset_first(counter->cpus),
						   NO_INDEX, value, span_ns, span_ns });
		error_free(err);
	}
}

void readouts_close(struct readouts *readouts)
{
	vec_for_each(readout, readouts)
		free(readout->path);
	vec_deinit(readouts);
}
