// SPDX-License-Identifier: BSD-2-Clause
#include "plan/readings.h"

char *subject_key(const struct subject *subject)
{
	/* No plan has subjects of two targets, so the key need not tell those apart. */
	if (!subject->target->id_key)
		return str_dup(subject->name);
	return str_fmt("%u", subject->id);
}

void notice_name_subject(struct notice *notice, const struct subject *subject)
{
	scoped_mem char *key = subject_key(subject);

	notice_add_subject(notice, key);
}

size_t readings_subject(struct readings *readings, const struct target *target, const char *name,
			uint32_t id)
{
	struct subject subject = { target, str_dup(name), id };
	scoped_mem char *key = subject_key(&subject);
	size_t index = lookup_add(&readings->known, key, strlen(key), readings->subjects.n);

	if (index == readings->subjects.n)
		vec_push(&readings->subjects, subject);
	else
		str_replace(&readings->subjects.at[index].name, subject.name);
	return index;
}

void readings_deinit(struct readings *readings)
{
	vec_for_each(subject, &readings->subjects)
		free(subject->name);
	vec_deinit(&readings->subjects);
	vec_deinit(&readings->values);
	vec_deinit(&readings->waits);
	vec_deinit(&readings->counted_ns);
	lookup_deinit(&readings->known);
	notices_deinit(&readings->notices);
	cpuset_free(readings->offline);
	*readings = (struct readings){};
}
