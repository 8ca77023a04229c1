/* SPDX-License-Identifier: BSD-2-Clause */
/* search.h: finding a name from some words about it, or from a misspelling of it. */
#pragma once

#include "util/lookup.h"
#include "util/str.h"

/*
 * Whether a pattern of --list finds an entry, in any letter case. A glob must match the whole name.
 * Any other pattern is words, each of which must begin a word of the name or of the description.
 * A NULL pattern finds all, and the description may be NULL.
 */
bool search_matches(const char *pattern, const char *name, const char *description);

/* Set @word, offer it every known name, and then ask for the best. */
struct suggestion {
	const char *word;
	struct strings close;	   /* the names that are within a few letters of it */
	struct lookup known_parts; /* of all the names, such as "l2" and "miss" */
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
/*
 * The name that the word is another spelling of, or NULL. A near miss that means something else,
 * as l2_miss does to l3_miss and itlb to dtlb, is never suggested.
 */
const char *suggestion_best(const struct suggestion *suggestion);
void drop_suggestion(struct suggestion *suggestion);
