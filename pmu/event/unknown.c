// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/unknown.h"

#include <errno.h>

#include "pmu/event/listing.h"
#include "pmu/event/match.h"
#include "pmu/event/search.h"

/* Also fills @pmus, if the name is spelt right and only its PMU is wrong. */
static char *nearest_event(struct catalog *catalog, const char *name, struct strings *pmus)
{
	scoped(listing) struct listing listing = {};
	scoped(suggestion) struct suggestion suggestion = { .word = name };
	const char *best;

	error_free(catalog_list(catalog, NULL, &listing));
	vec_for_each(listed, &listing) {
		suggestion_offer(&suggestion, listed->name);
		vec_for_each(alias, &listed->aliases)
			suggestion_offer(&suggestion, *alias);
	}
	best = suggestion_best(&suggestion);
	vec_for_each(listed, &listing) {
		if (best && !strcasecmp(best, name) &&
		    (str_equal(listed->name, best) || strings_has(&listed->aliases, best))) {
			*pmus = listed->pmus;
			listed->pmus = (struct strings){};
			break;
		}
	}
	return str_dup(best);
}

/* Why some core type has none of the vendor's names, and what to do; or NULL. */
static char *missing_names(struct catalog *catalog)
{
	scoped_mem char *advice = vendor_advice(catalog->vendor);
	const char *no_library = advice ? pfm_load_error(catalog->pfm) : NULL;

	return no_library ? str_fmt("%s; %s", no_library, advice) : take_ptr(&advice);
}

static char *general_hint(struct catalog *catalog)
{
	if (!catalog->machine->cores.n)
		return str_dup(
			"this machine has no core PMU, so no vendor events; see hstat --list");
	return str_dup("hstat --list shows this machine's events");
}

/* Tracepoints are in lower case, and libpfm4's names are usually not. */
static bool starts_in_upper_case(const char *name)
{
	return *name >= 'A' && *name <= 'Z';
}

static bool looks_like_tracepoint(const char *name)
{
	const char *colon = strchr(name, ':');

	return colon && !strchr(colon + 1, ':') && !strchr(name, '.') &&
	       !starts_in_upper_case(name);
}

static char *tracepoint_hint(struct catalog *catalog, const char *name)
{
	scoped_mem char *system = str_ndup(name, strcspn(name, ":"));
	scoped(strings) struct strings known = {};

	error_free(tracefs_match(catalog->tracefs, system, NULL, &known));
	return str_fmt("hstat --list='%s:*' shows the tracepoints", known.n ? system : "*");
}

static struct error *unknown_name(struct catalog *catalog, const struct parsed_event *parsed)
{
	scoped(strings) struct strings pmus = {};
	scoped_mem char *nearest = nearest_event(catalog, parsed->query.name, &pmus);
	scoped_mem char *shown = str_excerpt(parsed->query.name);
	bool is_tracepoint = looks_like_tracepoint(parsed->query.name);
	scoped_mem char *why = is_tracepoint ? NULL : missing_names(catalog);
	scoped_mem char *others = strings_join(&pmus, ", ");
	const char *pmu = parsed->spelling.pmu;
	struct error *err =
		pmu ? error_new(ENOENT, NULL, "%s has no event or term '%s'", pmu, shown) :
		      error_new(ENOENT, NULL, "unknown event '%s'", shown);

	if (pmu && pmus.n)
		return error_hint(err, "it is an event of %s", others);
	if (nearest)
		return error_hint(err, "did you mean '%s'?%s%s", nearest, why ? " If not: " : "",
				  why ?: "");
	if (strpbrk(parsed->query.name, " \t\n"))
		return error_hint(err, "separate events with commas");
	if (is_tracepoint)
		err->hint = tracepoint_hint(catalog, parsed->query.name);
	else
		err->hint = why ? take_ptr(&why) : general_hint(catalog);
	return err;
}

static struct error *unknown_pmu(struct catalog *catalog, const char *name)
{
	const struct machine *machine = catalog->machine;
	scoped_mem char *shown = str_excerpt(name), *cores = NULL, *best = NULL;
	struct error *err = error_new(ENOENT, NULL, "this machine has no PMU or event '%s'", shown);
	scoped(strings) struct strings names = {};
	struct nearest nearest = { .word = name };

	vec_for_each(pmu, &machine->pmus) {
		nearest_offer(&nearest, pmu->name);
		if (pmu_is_core(pmu))
			strings_addf(&names, "%s", pmu->name);
	}
	best = nearest.name ?: nearest_event(catalog, name, &(struct strings){});
	if (best && strcasecmp(name, "cpu") != 0)
		return error_hint(err, "did you mean '%s'?", best);
	if (!names.n)
		return error_hint(err, "it has no core PMU at all, like most virtual machines");
	cores = strings_join(&names, ", ");
	return error_hint(err, "its core PMUs are %s; hstat --list shows the others", cores);
}

static struct error *foreign_table(struct catalog *catalog, const char *name)
{
	int len = strstr(name, "::") - name;
	scoped(strings) struct strings tables = {};
	scoped_mem char *asked = str_ndup(name, len), *joined = NULL;
	struct error *err;

	vec_for_each(core, &catalog->machine->cores) {
		const char *table = pfm_table(catalog->pfm, *core);

		if (table && !strcasecmp(table, asked))
			return NULL;
		if (table)
			strings_addf(&tables, "%s (%s)", table, (*core)->name);
	}
	err = error_new(ENOENT, NULL,
			"unknown event '%.64s': no core of this machine uses the table '%.32s'",
			name, asked);
	joined = strings_join(&tables, ", ");
	if (tables.n)
		return error_hint(err, "the tables for its cores are %s", joined);
	err->hint = missing_names(catalog) ?: general_hint(catalog);
	return err;
}

/* The error for a vendor's uncore event whose PMU is absent; NULL for any other name. */
static struct error *absent_unit(struct catalog *catalog, const char *name)
{
	const struct vendor_event *event = NULL;
	const char *pmu;

	error_free(vendor_find(catalog->vendor, NULL, name, &event));
	if (!event || !event->pmus.n)
		return NULL;
	pmu = *event->pmus.at;
	return error_hint(error_new(ENOENT, NULL,
				    "event '%s' needs the PMU %s, which this machine lacks", name,
				    pmu),
			  "load %s; a virtual machine has no such PMU",
			  str_after(pmu, "uncore_") ? "the intel_uncore module" :
			  str_after(pmu, "amd_")    ? "the amd_uncore module" :
						      "its driver");
}

/* The error for a known event with a bad modifier, as in "cycles:x"; NULL for any other name. */
static struct error *bad_modifier(struct catalog *catalog, const char *name)
{
	const char *colon = strrchr(name, ':');
	scoped_mem char *head = colon ? str_ndup(name, colon - name) : NULL;
	struct error *err;
	struct event event = {};

	/* Without a dot, what follows a vendor's name may as well be a misspelt unit mask. */
	if (!head || !(name_is_builtin(catalog, head) || strpbrk(head, ".:")))
		return NULL;
	err = match_one(catalog, head, NULL, &event);
	event_deinit(&event);
	if (err) {
		error_free(err);
		return NULL;
	}
	err = syntax_add_modifiers(colon + 1, &(struct modifiers){});
	return error_prefix(err ?: error_new(EINVAL, NULL, "modifiers take one colon, as in :uk"),
			    "event '%.64s'", name);
}

static struct error *known_mistake(struct catalog *catalog, const struct parsed_event *parsed)
{
	const char *name = parsed->query.name;

	if (parsed->spelling.pmu)
		return NULL;
	TRY(bad_modifier(catalog, name));
	TRY(absent_unit(catalog, name));
	if (strstr(name, "::"))
		return foreign_table(catalog, name);
	if (parsed->spelling.terms && !strpbrk(name, ".:"))
		return unknown_pmu(catalog, name);
	return NULL;
}

struct error *unknown_event(struct catalog *catalog, const struct parsed_event *parsed,
			    struct error *no_tracefs)
{
	const char *name = parsed->query.name;
	struct error *err = known_mistake(catalog, parsed);

	if (!err && no_tracefs && !starts_in_upper_case(name))
		return error_prefix(no_tracefs, "event '%.64s'", name);
	error_free(no_tracefs);
	return err ?: unknown_name(catalog, parsed);
}
