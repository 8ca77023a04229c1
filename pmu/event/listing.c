// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/listing.h"

#include <errno.h>

#include "pmu/event/hwmon.h"
#include "pmu/event/match.h"
#include "pmu/event/pebs.h"
#include "pmu/event/search.h"

struct lister {
	struct catalog *catalog;
	const char *glob; /* NULL while words are sought, since they need the whole entry */
	struct listing *listing;
	struct lookup by_name;
	const struct pmu *pmu; /* whose libpfm4 table is being walked */
};

static void drop_lister(struct lister *lister)
{
	lookup_deinit(&lister->by_name);
}

static bool is_wanted(const struct lister *lister, const char *name)
{
	return name && syntax_glob_matches(lister->glob, name);
}

/*
 * Find or make the entry for a name. Returns NULL if the name is already listed as another kind of
 * event, since a lookup would find that one.
 */
static struct listed *entry_for(struct lister *lister, const char *name, const char *kind,
				const char *description)
{
	struct listing *listing = lister->listing;
	size_t index = lookup_add(&lister->by_name, name, strlen(name), listing->n);

	if (index == listing->n)
		vec_push(listing, (struct listed){ .name = str_dup(name),
						   .kind = kind,
						   .description = str_dup(description) });
	return str_equal(listing->at[index].kind, kind) ? &listing->at[index] : NULL;
}

static void add_pmu(struct listed *listed, const struct pmu *pmu)
{
	if (listed)
		strings_add_once(&listed->pmus, "%s", pmu->name);
}

void catalog_set_trial(struct catalog *catalog, event_trial_fn *trial, const void *context)
{
	catalog->trial = trial;
	catalog->trial_context = context;
}

/* Returns 0 or an errno, EPERM if the kernel cannot be asked. Apple's PMUs need exclude_guest. */
static int try_open(const struct catalog *catalog, const struct event_code *code)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = code->type,
					.config = code->config,
					.disabled = 1,
					.exclude_kernel = 1,
					.exclude_guest = 1 };

	if (!catalog->trial || !catalog->machine->is_real)
		return EPERM;
	return catalog->trial(catalog->trial_context, &attr);
}

/* Sysfs names a PMU's generic hardware events, but only the kernel knows its cache events. */
static bool is_counted(struct catalog *catalog, const struct generic_event *generic,
		       const struct encoding *enc)
{
	int errnum;

	if (!enc->pmu || generic->kind != EVENT_PMU)
		return enc->pmu;
	if (encoder_alias_for(catalog_encoder(catalog, enc->pmu), generic))
		return true;
	errnum = try_open(catalog, &enc->code);
	if (errnum == EPERM || errnum == EACCES)
		return generic->type == PERF_TYPE_HW_CACHE;
	return !errnum;
}

static struct error *list_generic(struct lister *lister, const struct generic_event *generic)
{
	scoped_mem char *description = NULL;
	struct listed *listed;
	struct event event;

	if (!is_wanted(lister, generic->name) && !is_wanted(lister, generic->other_name))
		return NULL;
	description = generic_describe(generic);
	listed = entry_for(lister, generic->name, generic_class(generic), description);
	listed->unit = str_dup(generic->unit);
	if (generic->other_name)
		strings_addf(&listed->aliases, "%s", generic->other_name);
	TRY(match_one(lister->catalog, generic->name, NULL, &event));
	vec_for_each(enc, &event.encodings)
		if (is_counted(lister->catalog, generic, enc))
			add_pmu(listed, enc->pmu);
	event_deinit(&event);
	return NULL;
}

/* Whether a bare name would find some other event than this PMU's. */
static bool is_shadowed(struct catalog *catalog, const struct pmu *pmu, const char *alias)
{
	if (generic_named(alias))
		return true;
	vec_for_each(core, &catalog->machine->cores)
		if (!pmu_is_core(pmu) && encoder_find_alias(catalog_encoder(catalog, *core), alias))
			return true;
	return false;
}

/* Sysfs has no descriptions. These are for the events that people look for most. */
static const char *describe_alias(const char *alias)
{
	static const char *const meanings[][2] = {
		{ "slots", "Issue slots: cycles times the core's width" },
		{ "topdown-retiring", "Slots that did useful work" },
		{ "topdown-bad-spec", "Slots lost to wrong speculation" },
		{ "topdown-fe-bound", "Slots that the front end did not fill" },
		{ "topdown-be-bound", "Slots that the back end could not take" },
		{ "topdown-heavy-ops", "Retiring slots of instructions with several operations" },
		{ "topdown-br-mispredict", "Slots lost to mispredicted branches" },
		{ "topdown-fetch-lat", "Slots lost to the latency of fetching" },
		{ "topdown-mem-bound", "Slots lost waiting for memory" },
		{ "stall_slot", "Slots in which no operation was sent for execution" },
		{ "stall_slot_frontend", "Slots that the front end did not fill" },
		{ "stall_slot_backend", "Slots that the back end could not take" },
		{ "op_spec", "Operations executed, speculatively or not" },
		{ "op_retired", "Operations retired" },
		{ "energy-pkg", "Energy used by the package" },
		{ "energy-cores", "Energy used by the cores" },
		{ "energy-ram", "Energy used by memory" },
		{ "energy-gpu", "Energy used by the built-in graphics" },
		{ "energy-psys", "Energy used by the whole platform" },
		{ "cas_count_read", "Data read from memory" },
		{ "cas_count_write", "Data written to memory" },
		{ "data_read", "Data read from memory" },
		{ "data_write", "Data written to memory" },
		{ "data_total", "Data read from and written to memory" },
		{ "tsc", "Ticks of the time stamp counter" },
		{ "aperf", "Cycles at the actual frequency while not idle" },
		{ "mperf", "Cycles at the base frequency while not idle" },
		{ "smi", "System management interrupts" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (str_equal(alias, meanings[i][0]))
			return meanings[i][1];
	return NULL;
}

static bool alias_needs_pebs(struct catalog *catalog, const struct pmu *pmu, const char *alias)
{
	struct event_code code = { .type = pmu->type };

	return pmu_is_core(pmu) &&
	       encoder_alias_code(catalog_encoder(catalog, pmu), alias, &code) &&
	       pebs_is_needed(catalog_encoder(catalog, pmu), &code);
}

static void list_alias(struct lister *lister, const struct pmu *pmu, const char *alias)
{
	struct encoder *encoder = catalog_encoder(lister->catalog, pmu);
	scoped_mem char *full = str_fmt("%s/%s/", pmu->name, alias), *description = NULL;
	bool shadowed = is_shadowed(lister->catalog, pmu, alias);
	struct listed *listed;

	if ((shadowed && pmu_is_core(pmu)) ||
	    (!is_wanted(lister, alias) && !is_wanted(lister, full)) ||
	    alias_needs_pebs(lister->catalog, pmu, alias))
		return;
	/* Without a description, show the code, unless the PMUs differ in it. */
	description = str_dup(describe_alias(alias)) ?: encoder_alias_file(encoder, alias, "");
	listed = entry_for(lister, shadowed ? full : alias, "pmu", description);
	if (!listed)
		return;
	if (!str_equal(listed->description, description))
		str_replace(&listed->description, NULL);
	listed->unit = listed->unit ?: encoder_alias_file(encoder, alias, ".unit");
	add_pmu(listed, pmu);
}

static bool fits(struct catalog *catalog, const struct vendor_event *event, const struct pmu *core)
{
	struct event_code code = { .type = core->type };
	struct error *err = vendor_event_encode(event, catalog_encoder(catalog, core), &code);
	bool ok = !err;

	error_free(err);
	return ok && !pebs_is_needed(catalog_encoder(catalog, core), &code);
}

/* Arm's common events are in sysfs, which gives only their codes, and in the vendor's list too. */
static void describe_alias_as(struct lister *lister, const struct vendor_event *event)
{
	size_t index = lookup_get(&lister->by_name, event->name, strlen(event->name));
	struct listed *listed = &lister->listing->at[index];

	if (*event->description && str_equal(listed->kind, "pmu") && !describe_alias(event->name))
		str_replace(&listed->description, str_dup(event->description));
}

static struct error *list_vendor(struct lister *lister, const struct pmu *pmu)
{
	struct catalog *catalog = lister->catalog;
	bool core = pmu_is_core(pmu);
	const struct vendor_list *list;
	const char *unit = NULL;
	bool on_pmu = core;
	struct listed *listed;

	if (pmu->kind == PMU_OTHER)
		return NULL;
	TRY(vendor_events(catalog->vendor, core ? pmu : NULL, &list));
	vec_for_each(event, list) {
		const char *its_unit = event->pmus.n ? event->pmus.at[0] : NULL;

		/*
		 * A server has hundreds of PMUs and thousands of events. The events of a unit
		 * are mostly together, so match the PMU only when the unit changes.
		 */
		if (!str_equal(unit, its_unit))
			on_pmu = its_unit ? vendor_event_counts_on(event, catalog->machine, pmu) :
					    core;
		unit = its_unit;
		if (!on_pmu || event->why_not || !is_wanted(lister, event->name) ||
		    (core && !fits(catalog, event, pmu)))
			continue;
		listed = entry_for(lister, event->name, "vendor", event->description);
		if (listed && !listed->unit && *event->unit)
			listed->unit = str_dup(event->unit);
		add_pmu(listed, pmu);
		describe_alias_as(lister, event);
	}
	return NULL;
}

/* Listed in perf's spelling, with the library's own as an alias. */
static void list_libpfm(void *context, const struct pfm_entry *entry)
{
	struct lister *lister = context;
	scoped_mem char *name = vendor_spelling(entry->name);
	struct listed *listed;

	if (generic_named(name) || (!is_wanted(lister, name) && !is_wanted(lister, entry->name)) ||
	    pebs_is_needed(catalog_encoder(lister->catalog, lister->pmu), &entry->code))
		return;
	listed = entry_for(lister, name, "libpfm4", entry->description);
	if (listed && strchr(entry->name, ':'))
		strings_add_once(&listed->aliases, "%s", entry->name);
	add_pmu(listed, lister->pmu);
}

/* Most users may not read tracefs, and the rest of the list is still of use to them. */
static void list_tracepoints(struct lister *lister)
{
	const struct pmu *pmu = machine_pmu(lister->catalog->machine, "tracepoint");
	scoped(strings) struct strings names = {};

	error_free(tracefs_match(lister->catalog->tracefs, NULL, NULL, &names));
	vec_for_each(name, &names)
		if (is_wanted(lister, *name))
			add_pmu(entry_for(lister, *name, "tracepoint", NULL), pmu);
}

static void list_sensors(struct lister *lister)
{
	const struct machine *machine = lister->catalog->machine;
	scoped(sensors) struct sensors sensors = hwmon_find(machine, NULL, NULL);

	vec_for_each(sensor, &sensors) {
		scoped_mem char *name = sensor_full_name(sensor);
		struct listed *listed;

		if (!is_wanted(lister, name) && !is_wanted(lister, sensor->name) &&
		    !is_wanted(lister, sensor->alias))
			continue;
		listed = entry_for(lister, name, "tool", sensor->quantity);
		str_replace(&listed->unit, str_dup(sensor->unit));
		if (sensor->alias)
			strings_addf(&listed->aliases, "%s", sensor->alias);
		add_pmu(listed, machine_pmu(machine, "tool"));
	}
}

static int compare_listed(const void *left, const void *right)
{
	const struct listed *a = left, *b = right;

	return strverscmp(a->name, b->name);
}

/* Sort the entries from *@start on, and begin the next section after them. */
static void end_section(struct lister *lister, size_t *start)
{
	struct listing *listing = lister->listing;

	if (listing->n > *start)
		qsort(listing->at + *start, listing->n - *start, sizeof(*listing->at),
		      compare_listed);
	for (; *start < listing->n; ++*start) {
		const char *name = listing->at[*start].name;

		lookup_remove(&lister->by_name, name, strlen(name));
		lookup_add(&lister->by_name, name, strlen(name), *start);
	}
}

static void listed_deinit(struct listed *listed)
{
	free(listed->name);
	free(listed->description);
	free(listed->unit);
	strings_deinit(&listed->aliases);
	strings_deinit(&listed->groups);
	strings_deinit(&listed->pmus);
}

static bool has_name(const struct strings *names, const char *name)
{
	vec_for_each(each, names)
		if (!strcasecmp(*each, name))
			return true;
	return false;
}

static bool is_named(const struct listed *listed, const char *name)
{
	return !strcasecmp(listed->name, name) || has_name(&listed->aliases, name);
}

static bool is_named_or_member(const struct listed *listed, const char *name)
{
	return is_named(listed, name) || has_name(&listed->groups, name);
}

static bool has_words(const struct listed *listed, const char *words)
{
	vec_for_each(alias, &listed->aliases)
		if (search_matches(words, *alias, listed->description))
			return true;
	return search_matches(words, listed->name, listed->description);
}

/* Of the entries from @start on, keep those that @pattern finds. */
static void keep_found(struct listing *listing, size_t start, const char *pattern,
		       bool (*is_found)(const struct listed *listed, const char *pattern))
{
	size_t kept = start;

	for (size_t i = start; i < listing->n; i++) {
		if (is_found(&listing->at[i], pattern))
			listing->at[kept++] = listing->at[i];
		else
			listed_deinit(&listing->at[i]);
	}
	listing->n = kept;
}

void listing_prefer_exact(struct listing *listing, size_t start, const char *pattern)
{
	for (size_t i = start; pattern && i < listing->n; i++) {
		if (is_named(&listing->at[i], pattern)) {
			keep_found(listing, start, pattern, is_named_or_member);
			return;
		}
	}
}

struct error *catalog_list(struct catalog *catalog, const char *pattern, struct listing *listing)
{
	bool is_words = pattern && !syntax_is_glob(pattern) && !strchr(pattern, '/');
	scoped(lister) struct lister lister = { catalog, is_words ? NULL : pattern, listing };
	const struct machine *machine = catalog->machine;
	size_t first = listing->n, start;

	for (size_t i = 0; generic_at(i); i++)
		TRY(list_generic(&lister, generic_at(i)));
	list_sensors(&lister);
	start = listing->n;
	vec_for_each(pmu, &machine->pmus) {
		const struct strings *aliases = encoder_aliases(catalog_encoder(catalog, pmu));

		vec_for_each(alias, aliases)
			list_alias(&lister, pmu, *alias);
	}
	end_section(&lister, &start);
	vec_for_each(pmu, &machine->pmus)
		TRY(list_vendor(&lister, pmu));
	end_section(&lister, &start);
	vec_for_each(core, &machine->cores) {
		lister.pmu = *core;
		pfm_walk(catalog->pfm, *core, list_libpfm, &lister);
	}
	end_section(&lister, &start);
	list_tracepoints(&lister);
	if (is_words)
		keep_found(listing, first, pattern, has_words);
	return NULL;
}

void drop_listing(struct listing *listing)
{
	vec_for_each(listed, listing)
		listed_deinit(listed);
	vec_deinit(listing);
}
