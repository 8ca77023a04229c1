// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Decides whether a set of events can all be on one CPU's counters at once. */
#include "simpmu.h"

/* In a mask of counters, the general ones come first. */
#define FIXED(n) BIT_ULL(MAX_GENERAL_COUNTERS + (n))
#define FRACTION(n) FIXED(4 + (n))
#define OFFCORE_REGISTERS 2

/* Golden Cove's limits, from intel_glc_event_constraints in the kernel's Intel driver. */
static u64 big_core_limit(u64 code)
{
	u8 select = code;

	code &= 0xffff;
	if (code == 0x04a4 || code == 0x08a4 || code == 0x02cd || select == 0xce)
		return 0x1;
	if (code == 0x01cd)
		return 0xfe;
	if (select == 0x2e || select == 0x3c)
		return ~0ULL;
	return select < 0x90 || (select & 0xf0) == 0xd0 ? 0xf : ~0ULL;
}

static u64 usable_counters(const struct perf_event *event)
{
	const struct sim_pmu *p = to_sim(event->pmu);
	u64 code = event->hw.config, general = BIT_ULL(p->counters) - 1;

	if (p->kind != BIG && p->kind != SMALL)
		return general;
	if (is_topdown_member(event))
		return FRACTION((code >> 8) & 7);
	switch (code) {
	case INSTRUCTIONS:
		return general | FIXED(0);
	case CYCLES:
		return general | FIXED(1);
	case REF_CYCLES:
		return general | FIXED(2);
	case SLOTS:
		return FIXED(3);
	default:
		return sim_options.constraints && p->kind == BIG ? general & big_core_limit(code) :
								   general;
	}
}

/* As on x86, the events with the fewest choices choose first, and a fixed counter is preferred. */
static bool counters_suffice(const struct event_set *set)
{
	u64 usable[MAX_SCHEDULED], taken = 0;

	for (unsigned int i = 0; i < set->n; i++) {
		u64 mask = usable_counters(set->events[i]);
		unsigned int at = i;

		for (; at && hweight64(usable[at - 1]) > hweight64(mask); at--)
			usable[at] = usable[at - 1];
		usable[at] = mask;
	}
	for (unsigned int i = 0; i < set->n; i++) {
		u64 free = usable[i] & ~taken;

		if (!free)
			return false;
		taken |= BIT_ULL(free >= FIXED(0) ? fls64(free) - 1 : __ffs64(free));
	}
	return true;
}

bool sim_is_offcore(const struct perf_event *event)
{
	enum kind kind = to_sim(event->pmu)->kind;
	u16 code = event->hw.config;

	return sim_options.offcore && ((kind == BIG && (code == 0x012a || code == 0x012b)) ||
				       (kind == SMALL && (code == 0x01b7 || code == 0x02b7)));
}

/* An off-core event needs a register for its config1, which events with the same value share. */
static bool offcore_registers_suffice(const struct event_set *set)
{
	u64 held[OFFCORE_REGISTERS];
	unsigned int nr_held = 0;

	for (unsigned int i = 0; i < set->n; i++) {
		u64 value = set->events[i]->attr.config1;
		unsigned int at = 0;

		if (!sim_is_offcore(set->events[i]))
			continue;
		while (at < nr_held && held[at] != value)
			at++;
		if (at == OFFCORE_REGISTERS)
			return false;
		if (at == nr_held)
			held[nr_held++] = value;
	}
	return true;
}

/* Returns false, and leaves the set as it was, if there is no room for the event. */
bool sim_set_add(struct event_set *set, struct perf_event *event)
{
	set->events[set->n++] = event;
	if (counters_suffice(set) && offcore_registers_suffice(set))
		return true;
	set->n--;
	return false;
}

void sim_set_remove(struct event_set *set, const struct perf_event *event)
{
	for (unsigned int i = 0; i < set->n; i++) {
		if (set->events[i] == event) {
			set->events[i] = set->events[--set->n];
			return;
		}
	}
}
