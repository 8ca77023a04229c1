// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/pebs.h"

#include <errno.h>

#include "pmu/event/intel.h"

/* The codes for which the kernel writes config1 to the load-latency register, MSR 0x3F6. */
enum {
	LATENCY_NEHALEM = 0x100b,
	LATENCY_BIG_CORES = 0x01cd,
	LATENCY_SMALL_CORES = 0x05d0,
};

/* On Sandy and Ivy Bridge, a bit of the PEBS control register enables this event. */
#define PRECISE_STORE 0x02cd

static bool is_precise_store(const struct core_model *model, uint64_t selector)
{
	return selector == PRECISE_STORE && model->family == 6 &&
	       (model->model == 0x2a || model->model == 0x2d || model->model == 0x3a ||
		model->model == 0x3e);
}

static bool may_be_latency(uint64_t selector)
{
	return selector == LATENCY_NEHALEM || selector == LATENCY_BIG_CORES ||
	       selector == LATENCY_SMALL_CORES;
}

/*
 * The code for load latency on one design is a divider event on another. It means load latency if
 * it has a threshold in config1, or if it is the code of sysfs's mem-loads.
 */
static bool is_latency(struct encoder *encoder, const struct event_code *code)
{
	uint64_t selector = code->config & INTEL_SELECTOR;
	struct event_code loads = {};

	return may_be_latency(selector) &&
	       (code->config1 || (encoder_alias_code(encoder, "mem-loads", &loads) &&
				  (loads.config & INTEL_SELECTOR) == selector));
}

bool pebs_is_needed(struct encoder *encoder, const struct event_code *code)
{
	uint64_t selector = code->config & INTEL_SELECTOR;
	const struct pmu *pmu = encoder ? encoder_pmu(encoder) : NULL;
	struct core_model model;

	if (!pmu_is_core(pmu) || code->type != pmu->type ||
	    (!may_be_latency(selector) && selector != PRECISE_STORE))
		return false;
	model = encoder_core_model(encoder);
	return model.vendor == VENDOR_INTEL &&
	       (is_precise_store(&model, selector) || is_latency(encoder, code));
}

struct error *pebs_check(struct encoder *encoder, const struct event_code *code)
{
	if (!pebs_is_needed(encoder, code))
		return NULL;
	return error_new(EOPNOTSUPP, "sample it with perf mem or perf record",
			 "it counts only while PEBS samples it, so on %s it would read 0",
			 encoder_pmu(encoder)->name);
}
