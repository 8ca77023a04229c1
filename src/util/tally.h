/* SPDX-License-Identifier: BSD-2-Clause */
/* tally.h: counts how often each key has come. */
#pragma once

#include "util/lookup.h"

/* All zero is empty. */
struct tally {
	struct lookup index;
	struct indexes counts;
};

/* How many earlier calls had this key. */
static inline size_t tally_add(struct tally *tally, const void *key, size_t len)
{
	size_t index = lookup_add(&tally->index, key, len, tally->counts.n);

	if (index == tally->counts.n)
		vec_add(&tally->counts);
	return tally->counts.at[index]++;
}

static inline void drop_tally(struct tally *tally)
{
	lookup_deinit(&tally->index);
	vec_deinit(&tally->counts);
}
