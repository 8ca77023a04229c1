// SPDX-License-Identifier: BSD-2-Clause
#include "util/lookup.h"

#include <search.h>
#include <string.h>

struct pair {
	const void *key;
	size_t len, index;
	char copy[];
};

static int compare(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return ORDER(a->len, b->len) ?: memcmp(a->key, b->key, a->len);
}

static struct pair *find(const struct lookup *map, const void *key, size_t len)
{
	struct pair wanted = { .key = key, .len = len };
	struct pair **node = tfind(&wanted, &map->root, compare);

	return node ? *node : NULL;
}

size_t lookup_get(const struct lookup *map, const void *key, size_t len)
{
	const struct pair *pair = find(map, key, len);

	return pair ? pair->index : NO_INDEX;
}

size_t lookup_add(struct lookup *map, const void *key, size_t len, size_t index)
{
	struct pair *pair = find(map, key, len);

	if (!pair) {
		pair = mem_check(malloc(sizeof(*pair) + len));
		pair->key = memcpy(pair->copy, key, len);
		pair->len = len;
		pair->index = index;
		mem_check(tsearch(pair, &map->root, compare));
	}
	return pair->index;
}

void lookup_remove(struct lookup *map, const void *key, size_t len)
{
	scoped_mem struct pair *pair = find(map, key, len);

	if (pair)
		tdelete(pair, &map->root, compare);
}

void lookup_deinit(struct lookup *map)
{
	tdestroy(take_ptr(&map->root), free);
}
