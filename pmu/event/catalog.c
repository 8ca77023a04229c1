// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/catalog.h"

#include <errno.h>

#include "pmu/event/breakpoint.h"
#include "pmu/event/draft.h"
#include "pmu/event/unknown.h"

struct catalog *catalog_new(const struct machine *machine, const char *event_dir)
{
	struct catalog *catalog = mem_new(1, struct catalog);

	catalog->machine = machine;
	catalog->encoders = mem_new(machine->pmus.n, struct encoder *);
	for (size_t i = 0; i < machine->pmus.n; i++)
		catalog->encoders[i] = encoder_new(machine, &machine->pmus.at[i]);
	catalog->tracefs = tracefs_new(machine);
	catalog->perfmon = perfmon_new(machine, event_dir);
	catalog->pfm = pfm_new(machine);
	return catalog;
}

void catalog_free(struct catalog *catalog)
{
	if (!catalog)
		return;
	for (size_t i = 0; i < catalog->machine->pmus.n; i++)
		encoder_free(catalog->encoders[i]);
	free(catalog->encoders);
	tracefs_free(catalog->tracefs);
	perfmon_free(catalog->perfmon);
	pfm_free(catalog->pfm);
	free(catalog);
}

/* One typed item on its way to events. */
struct job {
	struct catalog *catalog;
	const struct item *item;
	const struct pmu *core; /* what "cpu/" means, or NULL */
	enum event_syntax syntax;
	struct draft draft;
	struct error *no_tracefs; /* matters only if the name is nothing else */
	struct events found;
};

static void drop_job(struct job *job)
{
	drop_draft(&job->draft);
	error_free(job->no_tracefs);
	events_deinit(&job->found);
}

static struct error *add_code(struct job *job, struct event_code code)
{
	if (job->draft.query.fields.n)
		return error_new(EINVAL, NULL, "it has no term '%s'",
				 job->draft.query.fields.at->key);
	return sources_find_code(job->catalog, code, vec_add(&job->found));
}

/* TYPE:CONFIG or SYSTEM:TRACEPOINT. Finds nothing if the name is neither. */
static struct error *find_pair(struct job *job, const char *first, const char *second)
{
	scoped(strings) struct strings matches = {};
	struct event_code code = { .type = PERF_TYPE_TRACEPOINT };
	struct spelling *typed = &job->draft.spelling;
	uint64_t type;

	if (str_to_u64(first, 0, &type) && type <= UINT32_MAX &&
	    str_to_u64(second, 0, &code.config)) {
		code.type = type;
		return add_code(job, code);
	}
	job->no_tracefs = tracefs_match(job->catalog->tracefs, first, second, &matches);
	if (matches.n > 1 && typed->name)
		return error_new(EINVAL, NULL, "%zu tracepoints cannot share one name=", matches.n);
	vec_for_each(match, &matches) {
		TRY(tracefs_id(job->catalog->tracefs, *match, &code.config));
		TRY(add_code(job, code));
		if (syntax_is_glob(job->draft.query.name))
			job->found.at[job->found.n - 1].spelling.event = take_ptr(match);
	}
	return NULL;
}

/*
 * In UNC_M_CAS_COUNT:RD the letters are a unit mask, and in UOPS_ISSUED:ANY:e it is libpfm4's edge
 * detection. Taking either for perf's modifier would count another event.
 */
static bool suffix_is_libpfms(struct job *job)
{
	const struct draft *draft = &job->draft;
	const char *name = draft->query.name;

	if (!draft->suffix || !draft->suffix[strspn(draft->suffix, "ukh")])
		return false;
	if (sources_is_builtin(job->catalog, name))
		return false;
	if (job->syntax == SYNTAX_LIBPFM)
		return true;
	if (strchr(name, '.'))
		return false;
	if (strchr(name, ':') && str_equal(draft->suffix, "e"))
		return true;
	return sources_has_umask(job->catalog, name, draft->suffix);
}

static struct error *find_by_name(struct job *job)
{
	struct event *event = vec_add(&job->found);

	if (suffix_is_libpfms(job))
		draft_keep_suffix(&job->draft);
	TRY(sources_find(job->catalog, &job->draft.query, event));
	if (!event->encodings.n)
		events_deinit(&job->found);
	return NULL;
}

static struct error *find_events(struct job *job)
{
	struct query *query = &job->draft.query;
	scoped(strings) struct strings parts = {};
	struct event_code code;

	if (query->pmus.n)
		return find_by_name(job);
	if (!strncasecmp(query->name, "mem:", 4)) {
		TRY(breakpoint_parse(query->name + 4, &code));
		return add_code(job, code);
	}
	strings_split(&parts, query->name, ':');
	if (parts.n == 2)
		TRY(find_pair(job, parts.at[0], parts.at[1]));
	return job->found.n ? NULL : find_by_name(job);
}

/* Give an event what was typed around its name. */
static struct error *dress(const struct job *job, struct event *event)
{
	const struct spelling *typed = &job->draft.spelling;
	const char *group_modifiers = job->item->group_modifiers ?: "";

	TRY(syntax_add_modifiers(job->draft.suffix ?: "", &event->mods));
	if (typed->terms)
		TRY(syntax_add_modifiers(typed->modifiers, &event->mods));
	TRY(syntax_add_modifiers(group_modifiers, &event->mods));
	event->spelling = (struct spelling){
		.pmu = str_dup(typed->pmu),
		.event = event->spelling.event ?: str_dup(typed->event),
		.terms = str_dup(typed->terms),
		.modifiers = syntax_merge_modifiers(typed->modifiers, group_modifiers),
		.name = str_dup(typed->name),
	};
	event_make_name(event);
	event->renamed = typed->name;
	event->percore = job->draft.percore;
	event->names_pmu |= typed->pmu != NULL;
	return NULL;
}

/* Keep the encodings that have a code; with @only, that PMU's alone. */
static void keep_coded(struct event *event, const struct pmu *only)
{
	size_t kept = 0;

	vec_for_each(enc, &event->encodings) {
		if (!enc->missing && (!only || enc->pmu == only))
			event->encodings.at[kept++] = *enc;
		else
			encoding_deinit(enc);
	}
	event->encodings.n = kept;
}

/* TABLE::EVENT asks for one core type, as PMU/EVENT/ does. */
static void keep_named_table(const struct job *job, struct event *event)
{
	const char *name = job->draft.query.name;

	if (!name || !strstr(name, "::") || event->encodings.at->generic)
		return;
	keep_coded(event, NULL);
	event->names_pmu = true;
}

/* Leaves job->found empty if nothing has the name. */
static struct error *run_job(struct job *job)
{
	TRY(draft_parse(job->catalog, job->item->text, job->core, &job->draft));
	TRY(find_events(job));
	vec_for_each(event, &job->found) {
		keep_named_table(job, event);
		TRY(dress(job, event));
	}
	return NULL;
}

static struct error *about_item(struct error *err, const struct item *item)
{
	scoped_mem char *shown = str_excerpt(item->text);

	return error_prefix(err, "event '%s'", shown);
}

static struct error *parse_item(struct catalog *catalog, const struct item *item,
				enum event_syntax syntax, size_t groups_before,
				struct events *events)
{
	scoped(job) struct job job = { catalog, item, .syntax = syntax };
	size_t number = events->n ? events->at[events->n - 1].item + 1 : 0;

	TRY(about_item(run_job(&job), item));
	if (!job.found.n)
		return unknown_event(catalog, &job.draft, take_ptr(&job.no_tracefs));
	if (events->n + job.found.n > EVENT_LIMIT)
		return error_new(E2BIG, NULL, "too many events: the limit is %d", EVENT_LIMIT);
	vec_for_each(event, &job.found) {
		event->item = number;
		event->group = item->group ? groups_before + item->group : 0;
		vec_push(events, *event);
	}
	vec_deinit(&job.found);
	return NULL;
}

struct error *catalog_parse(struct catalog *catalog, const char *list, enum event_syntax syntax,
			    struct events *events)
{
	scoped(items) struct items items = {};
	size_t groups_before = 0;

	vec_for_each(event, events)
		groups_before = event->group ?: groups_before;
	TRY(syntax_split_list(list, &items));
	vec_for_each(item, &items)
		TRY(parse_item(catalog, item, syntax, groups_before, events));
	return NULL;
}

/* False if @event is a core event that @core lacks. */
static bool keep_core(struct event *event, const struct pmu *core)
{
	const struct pmu *first = event->encodings.at->pmu;

	if (core && first && first->kind == PMU_CORE)
		keep_coded(event, core);
	return event->encodings.n;
}

/* Another core type has the event, and @core's code for it was refused. */
static struct error *refusal_on(const struct event *event, const struct pmu *core)
{
	vec_for_each(enc, &event->encodings)
		if (enc->pmu == core && enc->why_refused)
			return error_new(EOPNOTSUPP, NULL, "%s", enc->why_refused);
	return NULL;
}

struct error *catalog_resolve(struct catalog *catalog, const char *name, const struct pmu *core,
			      struct event *ret)
{
	scoped(items) struct items items = {};
	scoped(job) struct job job = { catalog, .core = core };
	struct error *err;

	TRY(syntax_split_list(name, &items));
	job.item = items.at;
	err = about_item(run_job(&job), job.item);
	if (err && err->errnum == ERANGE)
		err->errnum = ENOENT;
	TRY(err);
	if (items.n > 1 || job.found.n > 1)
		return error_new(EINVAL, NULL, "'%.64s' is more than one event", name);
	if (job.found.n)
		TRY(about_item(refusal_on(job.found.at, core), job.item));
	if (!job.found.n || !keep_core(job.found.at, core))
		return error_new(ENOENT, NULL, "%s has no event '%s'",
				 core ? core->name : "this machine", job.item->text);
	*ret = *job.found.at;
	vec_deinit(&job.found);
	return NULL;
}

bool catalog_has_alias(struct catalog *catalog, const struct pmu *pmu, const char *name)
{
	return encoder_find_alias(catalog_encoder(catalog, pmu), name);
}

struct error *catalog_metric_file(struct catalog *catalog, const struct pmu *core, char **ret)
{
	return perfmon_metric_file(catalog->perfmon, core, ret);
}

const char *catalog_pfm_table(struct catalog *catalog, const struct pmu *core)
{
	return pfm_table(catalog->pfm, core);
}
