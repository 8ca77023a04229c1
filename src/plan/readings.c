// SPDX-License-Identifier: BSD-2-Clause
#include "plan/readings.h"

#include <inttypes.h>

struct subject subject_copy(const struct subject *subject)
{
	struct subject copy = *subject;

	copy.name = str_dup(subject->name);
	return copy;
}

char *subject_key(const struct subject *subject)
{
	/* No plan has subjects of two targets, so the key need not tell those apart. */
	if (*subject->comm)
		return str_fmt("%s#%zu %s", subject->comm, subject->namesake, subject->name);
	if (!subject->target->id_key)
		return str_dup(subject->name);
	if (subject->birth)
		return str_fmt("%u@%" PRIu64, subject->id, subject->birth);
	return str_fmt("%u", subject->id);
}

void task_key_drop_birth(char *key)
{
	*strchrnul(key, '@') = '\0';
}

void notice_name_subject(struct notice *notice, const struct subject *subject)
{
	scoped_mem char *key = subject_key(subject);

	notice_add_subject(notice, key);
}

size_t readings_subject(struct readings *readings, const struct target *target, const char *name,
			uint32_t id)
{
	return readings_add_subject(readings, &(struct subject){ target, (char *)name, id });
}

size_t readings_add_subject(struct readings *readings, const struct subject *subject)
{
	scoped_mem char *key = subject_key(subject);
	size_t index = lookup_add(&readings->known, key, strlen(key), readings->subjects.n);

	if (index == readings->subjects.n)
		vec_push(&readings->subjects, subject_copy(subject));
	else
		str_replace(&readings->subjects.at[index].name, str_dup(subject->name));
	return index;
}

size_t readings_find_subject(const struct readings *readings, const struct subject *subject)
{
	scoped_mem char *key = subject_key(subject);

	return lookup_get(&readings->known, key, strlen(key));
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
