// SPDX-License-Identifier: BSD-2-Clause
/* Whether an event counts the same thing on several core types. */
#include "pmu/event/event.h"
#include "pmu/event/intel.h"

/* Intel's architectural events, from the Software Developer's Manual, volume 3B. */
static const struct {
	uint16_t code;
	bool recent; /* only on designs with recent_events */
} intel_architectural[] = {
	{ 0x003c },	  /* cycles */
	{ 0x00c0 },	  /* instructions */
	{ 0x013c },	  /* reference cycles */
	{ 0x0300 },	  /* the kernel's code for reference cycles on their fixed counter */
	{ 0x4f2e },	  /* last-level cache references */
	{ 0x412e },	  /* last-level cache misses */
	{ 0x00c4 },	  /* branches */
	{ 0x00c5 },	  /* branch misses */
	{ 0x02a4, true }, /* back-end bound slots */
	{ 0x019c, true }, /* front-end bound slots */
	{ 0x02c2, true }, /* retiring slots */
	{ 0x01e4, true }, /* last-branch records */
};

static bool intel_defines(uint64_t config, const struct core_model *model)
{
	bool recent = model->design && model->design->recent_events;

	for (size_t i = 0; i < ARRAY_SIZE(intel_architectural); i++)
		if ((config & INTEL_SELECTOR) == intel_architectural[i].code)
			return recent || !intel_architectural[i].recent;
	return false;
}

/* The ranges of PMUv3's common events. Each design gives its own meaning to other numbers. */
static bool arm_defines(uint64_t config)
{
	uint16_t number = config;

	return number < 0x40 || (number >= 0x4000 && number < 0x4040) ||
	       (number >= 0x8000 && number < 0xc0c0);
}

static bool is_architectural(const struct encoding *enc, const struct core_model *model)
{
	if (model->vendor == VENDOR_INTEL)
		return intel_defines(enc->code.config, model);
	/* Apple's PMUs have other names, and numbers of their own. */
	return str_after(enc->pmu->name, "armv") && arm_defines(enc->code.config);
}

static bool same_design(const struct core_model *a, const struct core_model *b)
{
	if (a->design || b->design)
		return a->design == b->design;
	return a->midr && (a->midr & MIDR_DESIGN) == (b->midr & MIDR_DESIGN);
}

static bool counts_on_cores(const struct encoding *enc)
{
	return !enc->missing && pmu_is_core(enc->pmu) && cpuset_count(enc->pmu->cpus);
}

static bool pair_is_alike(const struct machine *machine, const struct encoding *a,
			  const struct encoding *b)
{
	struct core_model of_a, of_b;

	if (!a->raw && !b->raw)
		return true;
	of_a = machine_core_model(machine, a->pmu);
	of_b = machine_core_model(machine, b->pmu);
	return a->code.config == b->code.config &&
	       (same_design(&of_a, &of_b) ||
		(is_architectural(a, &of_a) && is_architectural(b, &of_b)));
}

bool event_is_alike(const struct event *event, const struct machine *machine)
{
	const struct encoding *first = NULL;

	vec_for_each(enc, &event->encodings) {
		if (!counts_on_cores(enc))
			continue;
		if (first && !pair_is_alike(machine, first, enc))
			return false;
		first = first ?: enc;
	}
	return true;
}
