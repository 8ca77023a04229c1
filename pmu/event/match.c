// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/match.h"

#include <errno.h>

#include "pmu/event/breakpoint.h"
#include "pmu/event/hwmon.h"

void drop_name_match(struct name_match *match)
{
	drop_parsed_event(&match->parsed);
	error_free(match->no_tracefs);
	events_deinit(&match->found);
}

static struct error *add_code(struct name_match *match, struct event_code code)
{
	if (match->parsed.query.fields.n)
		return error_new(EINVAL, NULL, "it has no term '%s'",
				 match->parsed.query.fields.at->key);
	return resolve_code(match->catalog, code, vec_add(&match->found));
}

/* TYPE:CONFIG or SYSTEM:TRACEPOINT. Finds nothing if the name is neither. */
static struct error *find_pair(struct name_match *match, const char *first, const char *second)
{
	scoped(strings) struct strings matches = {};
	struct event_code code = { .type = PERF_TYPE_TRACEPOINT };
	struct spelling *typed = &match->parsed.spelling;
	uint64_t type;

	if (str_to_u64(first, 0, &type) && type <= UINT32_MAX &&
	    str_to_u64(second, 0, &code.config)) {
		code.type = type;
		return add_code(match, code);
	}
	match->no_tracefs = tracefs_match(match->catalog->tracefs, first, second, &matches);
	if (matches.n > 1 && typed->name)
		return error_new(EINVAL, NULL, "%zu tracepoints cannot share one name=", matches.n);
	vec_for_each(tracepoint, &matches) {
		TRY(tracefs_id(match->catalog->tracefs, *tracepoint, &code.config));
		TRY(add_code(match, code));
		if (syntax_is_glob(match->parsed.query.name))
			match->found.at[match->found.n - 1].spelling.event = take_ptr(tracepoint);
	}
	return NULL;
}

/*
 * In UNC_M_CAS_COUNT:RD the letters are a unit mask, and in UOPS_ISSUED:ANY:e it is libpfm4's edge
 * detection. Taking either for perf's modifier would count another event.
 */
static bool suffix_is_libpfms(struct name_match *match)
{
	const struct parsed_event *parsed = &match->parsed;
	const char *name = parsed->query.name;

	if (!parsed->suffix || !parsed->suffix[strspn(parsed->suffix, "ukh")])
		return false;
	if (name_is_builtin(match->catalog, name))
		return false;
	if (match->syntax == SYNTAX_LIBPFM)
		return true;
	if (strchr(name, '.'))
		return false;
	if (strchr(name, ':') && str_equal(parsed->suffix, "e"))
		return true;
	return name_has_umask(match->catalog, name, parsed->suffix);
}

static struct error *find_by_name(struct name_match *match)
{
	struct event *event = vec_add(&match->found);

	if (suffix_is_libpfms(match))
		parsed_event_keep_suffix(&match->parsed);
	TRY(resolve_name(match->catalog, &match->parsed.query, event));
	if (!event->encodings.n)
		events_deinit(&match->found);
	return NULL;
}

static struct event *add_tool_event(struct name_match *match, struct encoding enc)
{
	struct event *event = vec_add(&match->found);

	event->kind = EVENT_TOOL;
	vec_push(&event->encodings, enc);
	return event;
}

/*
 * SENSOR or DEVICE/SENSOR/. Where several devices have the name, each gets an event that says
 * which it is, since a sum of temperatures would mean nothing.
 */
static struct error *find_sensors(struct name_match *match)
{
	const struct query *query = &match->parsed.query;
	const struct event_term *term = query->fields.at;
	bool on_device = query->fields.n == 1 && !term->value;
	const char *name = on_device ? term->key : query->name;
	scoped(sensors) struct sensors sensors = {};

	if (query->fields.n > on_device || !hwmon_may_name(name))
		return NULL;
	sensors = hwmon_find(match->catalog->machine, on_device ? query->name : NULL, name);
	if (!sensors.n && on_device && str_after(query->name, "hwmon"))
		return error_new(ENOENT, "hstat --list 'hwmon*' shows the sensors",
				 "this machine has no such sensor");
	if (sensors.n > 1 && match->parsed.spelling.name)
		return error_new(EINVAL, NULL, "%zu sensors cannot share one name=", sensors.n);
	vec_for_each(sensor, &sensors) {
		struct event *event =
			add_tool_event(match, sensor_encoding(match->catalog->machine, sensor));

		if (sensors.n > 1)
			event->spelling.event = sensor_full_name(sensor);
	}
	if (sensors.n > 1)
		str_replace(&match->parsed.spelling.terms, NULL);
	return NULL;
}

/* On Arm, "slots" is the cores' width. It is no generic name, since Intel has such an event. */
static void find_width(struct name_match *match)
{
	const struct machine *machine = match->catalog->machine;
	const struct query *query = &match->parsed.query;
	const struct pmu *tool = machine_pmu(machine, "tool");
	scoped_mem char *width = NULL;

	if (match->core || !machine->cores.n || !str_equal(query->name, "slots") ||
	    query->fields.n || (query->pmus.n && query->pmus.at[0] != tool))
		return;
	width = machine_pmu_file(machine, machine->cores.at[0], "caps/slots");
	if (width)
		add_tool_event(match, (struct encoding){
					      tool, .code = { tool->type, .config = TOOL_SLOTS },
					      .scale = 1, .unit = str_dup(""), .snapshot = true });
}

static struct error *find_events(struct name_match *match)
{
	struct query *query = &match->parsed.query;
	scoped(strings) struct strings parts = {};
	struct event_code code;

	if (query->pmus.n)
		return find_by_name(match);
	if (!strncasecmp(query->name, "mem:", 4)) {
		TRY(breakpoint_parse(query->name + 4, &code));
		return add_code(match, code);
	}
	strings_split(&parts, query->name, ':');
	if (parts.n == 2)
		TRY(find_pair(match, parts.at[0], parts.at[1]));
	return match->found.n ? NULL : find_by_name(match);
}

/* Give an event its name, and the modifiers that were typed with it or with its group. */
static struct error *apply_spelling(const struct name_match *match, struct event *event)
{
	const struct spelling *typed = &match->parsed.spelling;
	const char *group_modifiers = match->item->group_modifiers ?: "";

	TRY(syntax_add_modifiers(match->parsed.suffix ?: "", &event->mods));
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
	event->percore = match->parsed.percore;
	event->only_on = cpu_terms_copy(&match->parsed.only_on);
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
static void keep_named_table(const struct name_match *match, struct event *event)
{
	const char *name = match->parsed.query.name;

	if (!name || !strstr(name, "::") || event->encodings.at->generic)
		return;
	keep_coded(event, NULL);
	event->names_pmu = true;
}

static struct error *parse_and_find(struct name_match *match)
{
	TRY(event_parse(match->catalog, match->item->text, match->core, &match->parsed));
	TRY(find_events(match));
	if (!match->found.n)
		find_width(match);
	if (!match->found.n && !match->parsed.query.pmus.n)
		TRY(find_sensors(match));
	vec_for_each(event, &match->found) {
		keep_named_table(match, event);
		TRY(apply_spelling(match, event));
	}
	return NULL;
}

static struct error *prefix_with_item(struct error *err, const struct item *item)
{
	scoped_mem char *shown = str_excerpt(item->text);

	return error_prefix(err, "event '%s'", shown);
}

struct error *match_item(struct name_match *match)
{
	return prefix_with_item(parse_and_find(match), match->item);
}

/* Drop a core event's encodings on other PMUs than @core. False if none is left. */
static bool keep_core(struct event *event, const struct pmu *core)
{
	if (core && pmu_is_core(event->encodings.at->pmu))
		keep_coded(event, core);
	return event->encodings.n;
}

/* The reason why @core's code for the event was refused, or NULL if it was not. */
static struct error *refusal_on(const struct event *event, const struct pmu *core)
{
	vec_for_each(enc, &event->encodings)
		if (enc->pmu == core && enc->why_refused)
			return error_new(EOPNOTSUPP, NULL, "%s", enc->why_refused);
	return NULL;
}

struct error *match_one(struct catalog *catalog, const char *name, const struct pmu *core,
			struct event *ret)
{
	scoped(items) struct items items = {};
	scoped(name_match) struct name_match match = { catalog, .core = core };
	struct error *err;

	TRY(syntax_split_list(name, &items));
	match.item = items.at;
	err = match_item(&match);
	if (err && err->errnum == ERANGE)
		err->errnum = ENOENT;
	TRY(err);
	if (items.n > 1 || match.found.n > 1)
		return error_new(EINVAL, NULL, "'%.64s' is more than one event", name);
	if (match.found.n)
		TRY(prefix_with_item(refusal_on(match.found.at, core), match.item));
	if (!match.found.n || !keep_core(match.found.at, core))
		return error_new(ENOENT, NULL, "%s has no event '%s'",
				 core ? core->name : "this machine", match.item->text);
	*ret = *match.found.at;
	vec_deinit(&match.found);
	return NULL;
}
