// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/event.h"

void encoding_deinit(struct encoding *enc)
{
	free(enc->unit);
	free(enc->why_refused);
}

void spelling_deinit(struct spelling *spelling)
{
	free(spelling->pmu);
	free(spelling->event);
	free(spelling->terms);
	free(spelling->modifiers);
	free(spelling->name);
}

struct cpu_terms cpu_terms_copy(const struct cpu_terms *terms)
{
	struct cpu_terms copy = { terms->listed ? cpuset_copy(terms->listed) : NULL };

	vec_for_each(pmu, &terms->pmus)
		vec_push(&copy.pmus, *pmu);
	return copy;
}

void cpu_terms_deinit(struct cpu_terms *terms)
{
	cpuset_free(terms->listed);
	vec_deinit(&terms->pmus);
}

struct cpuset *event_allowed_cpus(const struct event *event, const struct cpuset *cpus)
{
	scoped(cpuset) struct cpuset *allowed = cpuset_copy(event->only_on.listed ?: cpus);

	vec_for_each(pmu, &event->only_on.pmus)
		cpuset_add_all(allowed, (*pmu)->cpus);
	return cpuset_and(allowed, cpus);
}

void event_clear_encodings(struct event *event)
{
	vec_for_each(enc, &event->encodings)
		encoding_deinit(enc);
	vec_deinit(&event->encodings);
}

struct event event_copy(const struct event *event)
{
	const struct spelling *typed = &event->spelling;
	struct event copy = *event;

	copy.name = str_dup(event->name);
	copy.spelling = (struct spelling){ str_dup(typed->pmu), str_dup(typed->event),
					   str_dup(typed->terms), str_dup(typed->modifiers),
					   str_dup(typed->name) };
	copy.only_on = cpu_terms_copy(&event->only_on);
	copy.encodings = (typeof(copy.encodings)){};
	vec_for_each(enc, &event->encodings) {
		struct encoding *own = vec_add(&copy.encodings);

		*own = *enc;
		own->unit = str_dup(enc->unit);
		own->why_refused = str_dup(enc->why_refused);
	}
	return copy;
}

void event_deinit(struct event *event)
{
	event_clear_encodings(event);
	free(event->name);
	cpu_terms_deinit(&event->only_on);
	spelling_deinit(&event->spelling);
	*event = (struct event){};
}

void events_deinit(struct events *events)
{
	vec_for_each(event, events)
		event_deinit(event);
	vec_deinit(events);
}

static char *with_modifiers(const char *text, const struct spelling *typed)
{
	if (!typed->modifiers || !*typed->modifiers)
		return str_dup(text);
	return str_fmt("%s:%s", text, typed->modifiers);
}

static char *with_terms(const char *head, const char *terms, const struct spelling *typed)
{
	return str_fmt("%s/%s/%s", head, terms, typed->modifiers ?: "");
}

void event_make_name(struct event *event)
{
	const struct spelling *typed = &event->spelling;

	if (typed->name)
		str_replace(&event->name, str_dup(typed->name));
	else if (typed->terms && (typed->event || !*typed->terms))
		str_replace(&event->name,
			    with_terms(typed->event ?: typed->pmu, typed->terms, typed));
	else
		str_replace(&event->name, with_modifiers(typed->event ?: typed->terms, typed));
}

void event_restrict_to_user(struct event *event)
{
	struct spelling *typed = &event->spelling;
	const char *old = typed->modifiers ?: "";
	char *letters, *out;

	if (event->mods.user && !event->mods.kernel && !event->mods.hypervisor)
		return;
	event->mods.user = true;
	event->mods.kernel = event->mods.hypervisor = false;
	out = letters = mem_new(strlen(old) + 2, char);
	for (; *old; old++)
		if (!strchr("uUkKh", *old))
			*out++ = *old;
	*out = 'u';
	str_replace(&typed->modifiers, letters);
	if (typed->name)
		str_replace(&typed->name, str_fmt("%s:u", typed->name));
	event_make_name(event);
}

static char *plain_label(const struct event *event)
{
	const struct spelling *typed = &event->spelling;

	if (typed->pmu && !typed->name)
		return with_terms(typed->pmu, typed->terms, typed);
	return str_dup(event->name);
}

static char *label_in_pmu(const struct event *event, const struct pmu *pmu)
{
	const struct spelling *typed = &event->spelling;
	scoped_mem char *terms = NULL;

	if (typed->name || !typed->terms)
		return str_fmt("%s/%s/", pmu->name, event->name);
	if (typed->event)
		terms = str_fmt("%s%s%s", typed->event, *typed->terms ? "," : "", typed->terms);
	return with_terms(pmu->name, terms ?: typed->terms, typed);
}

/* Whether perf names the PMU of an unmerged row. */
static bool shows_pmu(const struct event *event, const struct encoding *enc)
{
	if (event->kind == EVENT_PMU)
		return enc->missing || enc->code.type != PERF_TYPE_HARDWARE;
	return event->kind == EVENT_SOFTWARE;
}

char *event_label(const struct event *event, const struct encoding *enc,
		  const struct machine *machine, bool unmerged)
{
	const struct spelling *typed = &event->spelling;
	bool has_slashes = typed->terms && !typed->name;

	if (!enc || !enc->pmu)
		return plain_label(event);
	/* The name already says which PMU is meant, so it is shown as it was typed. */
	if (event->names_pmu && event->encodings.n == 1 && !has_slashes)
		return plain_label(event);
	if (pmu_is_core(enc->pmu) && machine_is_hybrid(machine))
		return label_in_pmu(event, enc->pmu);
	if (!unmerged || !shows_pmu(event, enc))
		return plain_label(event);
	if (has_slashes)
		return label_in_pmu(event, enc->pmu);
	return str_fmt("%s [%s]", event->name, enc->pmu->name);
}
