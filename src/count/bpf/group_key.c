// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/group_key.h"

#include <stdio.h>

static char *member_text(const struct counter *counter)
{
	const unsigned char *bytes = (const unsigned char *)&counter->attr;
	char hex[2 * sizeof(counter->attr) + 1];

	for (size_t i = 0; i < sizeof(counter->attr); i++)
		snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
	return str_fmt("%s %zu %s", hex, strlen(counter->filter ?: ""), counter->filter ?: "");
}

static int compare_members(const void *a, const void *b, void *texts)
{
	size_t i = *(const size_t *)a, j = *(const size_t *)b;

	return strcmp(((char **)texts)[i], ((char **)texts)[j]) ?: ORDER(i, j);
}

void group_key_init(struct group_key *key, const struct plan *plan, const struct group *group)
{
	const char *share = plan->selection->bpf_share ?: "";
	scoped(strings) struct strings members = {}, lines = {};
	scoped(indexes) struct indexes sorted = {};

	*key = (struct group_key){ .group = group };
	vec_for_each(member, &group->members) {
		vec_push(&sorted, members.n);
		vec_push(&members, member_text(&plan->counters.at[*member]));
	}
	if (sorted.at)
		qsort_r(sorted.at, sorted.n, sizeof(*sorted.at), compare_members, members.at);

	strings_addf(&lines, "layout 1, stride %zu, shared in %zu %s", nr_cpu_ids(plan),
		     strlen(share), share);
	vec_resize(&key->positions, sorted.n);
	for (size_t position = 0; position < sorted.n; position++) {
		key->positions.at[sorted.at[position]] = position;
		strings_addf(&lines, "%s", members.at[sorted.at[position]]);
	}
	key->text = strings_join(&lines, "\n");
}

void group_key_deinit(struct group_key *key)
{
	free(key->text);
	vec_deinit(&key->positions);
}
