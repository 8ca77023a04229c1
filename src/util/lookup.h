/* SPDX-License-Identifier: BSD-2-Clause */
/* lookup.h: a map from byte strings to indexes, on glibc's trees. All zero is empty. */
#pragma once

#include "util/vec.h"

struct lookup {
	void *root;
};

/* The index stored for @key, or NO_INDEX. */
size_t lookup_get(const struct lookup *map, const void *key, size_t len);

/* Store @index for a copy of @key, unless it has one already. Returns the one that it has now. */
size_t lookup_add(struct lookup *map, const void *key, size_t len, size_t index);

void lookup_remove(struct lookup *map, const void *key, size_t len);
void lookup_deinit(struct lookup *map);
DEFINE_SCOPED_STRUCT(lookup, lookup_deinit)
