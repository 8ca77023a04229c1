// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * Top-down members as Intel's hardware gives them: each is an 8-bit fraction of
 * the slots since the last reset. A read resets them, and a context switch does
 * not. The driver's side of this is intel_update_topdown_event().
 */
#include <linux/slab.h>

#include "simpmu.h"

struct slots {
	u64 steady, stalled;
};

/* A member's state, in its pmu_private. */
struct fraction {
	struct slots seen;	  /* the CPU's totals at the last update */
	struct slots since_reset; /* what the fraction is taken of */
	u64 value;		  /* what the fraction came to at the last update */
};

int sim_fraction_init(struct perf_event *event)
{
	event->pmu_private = kzalloc(sizeof(struct fraction), GFP_KERNEL);
	return event->pmu_private ? 0 : -ENOMEM;
}

static struct slots slots_now(const struct perf_event *event)
{
	return (struct slots){ sim_slots_value(event), sim_stalled_slots() };
}

/* Fractions are rounded down, and the back end takes the rest, so that level 1 adds up to 255. */
static u64 in_255ths(u64 code, struct slots slots)
{
	if (code == TD_BE)
		return 255 - in_255ths(TD_RETIRING, slots) - in_255ths(TD_BAD_SPEC, slots) -
		       in_255ths(TD_FE, slots);
	return mul_u64_u64_div_u64(slots.steady, 255 * sim_topdown_percent(code),
				   100 * (slots.steady + slots.stalled));
}

void sim_fraction_start(struct perf_event *event)
{
	struct fraction *f = event->pmu_private;

	f->seen = slots_now(event);
}

void sim_fraction_update(struct perf_event *event)
{
	struct fraction *f = event->pmu_private;
	struct slots now = slots_now(event);
	u64 total, value;

	f->since_reset.steady += now.steady - f->seen.steady;
	f->since_reset.stalled += now.stalled - f->seen.stalled;
	f->seen = now;
	total = f->since_reset.steady + f->since_reset.stalled;
	if (!total)
		return;
	value = mul_u64_u64_div_u64(total, in_255ths(event->hw.config, f->since_reset), 255);
	/* Rounding can make the value fall, and the driver then leaves the count as it is. */
	if (value > f->value)
		local64_add(value - f->value, &event->count);
	f->value = value;
}

void sim_fraction_reset(struct perf_event *event)
{
	struct fraction *f = event->pmu_private;

	*f = (struct fraction){ .seen = f->seen };
}
