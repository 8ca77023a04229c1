// SPDX-License-Identifier: BSD-2-Clause
#include "output/perf/list_entries.h"

#include <ctype.h>
#include <inttypes.h>

#include "output/buffer.h"
#include "pmu/event/hwmon.h"
#include "util/lookup.h"

#define PMU_EVENT "Kernel PMU event"

struct entry_builder {
	const struct list_source *source;
	struct list_entries entries;
	struct lookup seen;
};

static const char *keep(struct entry_builder *builder, char *text)
{
	vec_push(&builder->entries.texts, text);
	return text;
}

/* The boxes of an uncore unit give equal entries, of which one is kept. */
static void add(struct entry_builder *builder, struct list_entry entry)
{
	scoped_mem char *key =
		str_fmt("%d %s %s %s", entry.part, entry.topic ?: "", entry.pmu ?: "", entry.name);

	entry.serial = builder->entries.n;
	if (lookup_add(&builder->seen, key, strlen(key), entry.serial) == entry.serial)
		vec_push(&builder->entries, entry);
}

static const char *pmu_label(struct entry_builder *builder, const struct pmu *pmu)
{
	const char *suffix = strrchr(pmu->name, '_');
	uint64_t box;

	if (builder->source->each_box || pmu->kind != PMU_UNCORE || !suffix ||
	    !str_to_u64(suffix + 1, 10, &box))
		return pmu->name;
	return keep(builder, str_ndup(pmu->name, suffix - pmu->name));
}

static struct list_entry entry_on(struct entry_builder *builder, const struct pmu *pmu,
				  enum list_part part, const char *name)
{
	return (struct list_entry){ part, .pmu = pmu_label(builder, pmu), .name = name,
				    .type = PMU_EVENT, .on_core = pmu_is_core(pmu) };
}

static const char *scale_unit(struct entry_builder *builder, double scale, const char *unit)
{
	return scale != 1 || *unit ? keep(builder, str_fmt("%G%s", scale, unit)) : NULL;
}

/* In terms that -e takes. A generic or a tool event has no code of its PMU's. */
static char *code_text(const char *pmu, const struct encoding *enc)
{
	const uint64_t more[] = { enc->code.config1, enc->code.config2, enc->code.config3,
				  enc->code.config4 };
	struct buffer text = {};

	if (enc->code.type != enc->pmu->type || str_equal(pmu, "tool"))
		return NULL;
	put_fmt(&text, "%s/config=0x%" PRIx64, pmu, enc->code.config);
	for (size_t i = 0; i < ARRAY_SIZE(more); i++)
		if (more[i])
			put_fmt(&text, ",config%zu=0x%" PRIx64, i + 1, more[i]);
	put_char(&text, '/');
	return buffer_take(&text, NULL);
}

static void look_up(struct entry_builder *builder, const struct pmu *pmu, const char *name,
		    struct list_entry *entry)
{
	struct event event = {};

	if (!builder->source->encodings)
		return;
	error_free(catalog_resolve(builder->source->catalog, name, pmu_is_core(pmu) ? pmu : NULL,
				   &event));
	vec_for_each(enc, &event.encodings) {
		if (enc->pmu != pmu)
			continue;
		entry->scale_unit = scale_unit(builder, enc->scale, enc->unit);
		entry->encoding = keep(builder, code_text(entry->pmu ?: pmu->name, enc));
	}
	event_deinit(&event);
}

/* An event of a PMU's folder in sysfs, if it has one of that name. */
static void add_sysfs(struct entry_builder *builder, const struct pmu *pmu, const char *name)
{
	scoped_mem char *file = str_fmt("events/%s", name);
	scoped_mem char *terms = machine_pmu_file(builder->source->machine, pmu, file);
	scoped_mem char *whole = str_fmt("%s/%s/", pmu->name, name);
	struct list_entry entry = entry_on(builder, pmu, PART_PMU, keep(builder, str_dup(name)));

	if (!terms)
		return;
	*(entry.on_core ? &entry.alias : &entry.name) =
		keep(builder, str_fmt("%s/%s/", entry.pmu, name));
	look_up(builder, pmu, whole, &entry);
	entry.encoding = keep(builder, str_fmt("%s/%s/", entry.pmu, terms));
	add(builder, entry);
}

/* To perf the longer of a generic event's names is the name, and the other its alias. */
static struct list_entry generic_entry(const struct listed *listed, enum list_part part,
				       const char *type)
{
	const char *other = listed->aliases.n ? listed->aliases.at[0] : NULL;
	bool swap = other && strlen(other) > strlen(listed->name);

	return (struct list_entry){ part, .name = swap ? other : listed->name,
				    .alias = swap ? listed->name : other, .type = type };
}

static void add_generic_6_12(struct entry_builder *builder, const struct listed *listed,
			     const struct pmu *pmu, enum list_part part)
{
	static const char *const types[] = {
		[PART_HARDWARE] = "Hardware event",
		[PART_SOFTWARE] = "Software event",
		[PART_TOOL] = "Tool event",
		[PART_CACHE] = "Hardware cache event",
	};
	struct list_entry entry = generic_entry(listed, part, types[part]);

	if (part == PART_HARDWARE)
		add_sysfs(builder, pmu, entry.name);
	if (part == PART_TOOL)
		entry.topic = "tool";
	if (part == PART_CACHE) {
		entry.topic = "cache";
		entry.pmu = pmu->name;
		entry.alias = keep(builder, str_fmt("%s/%s/", pmu->name, entry.name));
	}
	add(builder, entry);
}

/* Each name is an event of its own on each PMU. Those of the caches are in lower case. */
static void add_generic_7_3(struct entry_builder *builder, const struct listed *listed,
			    const struct pmu *pmu, enum list_part part)
{
	static const char *const topics[] = {
		[PART_HARDWARE] = "legacy hardware",
		[PART_SOFTWARE] = "software",
		[PART_TOOL] = "tool",
		[PART_CACHE] = "legacy cache",
	};

	for (size_t i = 0; i <= listed->aliases.n; i++) {
		char *name = str_dup(i ? listed->aliases.at[i - 1] : listed->name);
		struct list_entry entry = entry_on(builder, pmu, part, keep(builder, name));

		for (char *at = name; *at; at++)
			*at = (char)tolower((unsigned char)*at);
		entry.topic = topics[part];
		entry.description = listed->description;
		look_up(builder, pmu, name, &entry);
		add(builder, entry);
	}
}

static void add_described(struct entry_builder *builder, const struct listed *listed,
			  const struct pmu *pmu, enum list_part part)
{
	struct list_entry entry = entry_on(builder, pmu, part, listed->name);

	entry.description = listed->description;
	entry.topic = part == PART_PMU ? "vendor" : keep(builder, str_fmt("pfm %s", pmu->name));
	if (part == PART_LIBPFM)
		entry.type = "PFM event";
	look_up(builder, pmu, listed->name, &entry);
	add(builder, entry);
}

static void add_tracepoint(struct entry_builder *builder, const struct listed *listed,
			   const struct pmu *pmu)
{
	struct list_entry entry = { PART_TRACEPOINT, .name = listed->name,
				    .type = "Tracepoint event" };

	if (builder->source->dialect == PERF_7_3)
		entry.pmu = pmu->name;
	look_up(builder, pmu, listed->name, &entry);
	add(builder, entry);
}

static void add_event(struct entry_builder *builder, const struct listed *listed,
		      const struct pmu *pmu)
{
	static const char *const generic_kinds[] = {
		[PART_HARDWARE] = "hardware",
		[PART_SOFTWARE] = "software",
		[PART_TOOL] = "tool",
		[PART_CACHE] = "cache",
	};
	const char *slash = strchr(listed->name, '/');
	scoped_mem char *bare = slash ? str_ndup(slash + 1, strcspn(slash + 1, "/")) : NULL;

	if (str_equal(listed->kind, "pmu"))
		add_sysfs(builder, pmu, bare ?: listed->name);
	else if (str_equal(listed->kind, "tracepoint"))
		add_tracepoint(builder, listed, pmu);
	else if (str_equal(listed->kind, "vendor"))
		add_described(builder, listed, pmu, PART_PMU);
	else if (str_equal(listed->kind, "libpfm4"))
		add_described(builder, listed, pmu, PART_LIBPFM);
	/* Sensors are added apart. hstat's own events need a task, which a script may not give. */
	if (slash || str_after(listed->name, "off-cpu") || str_equal(listed->name, "max-rss"))
		return;
	for (enum list_part part = 0; part < ARRAY_SIZE(generic_kinds); part++)
		if (str_equal(listed->kind, generic_kinds[part]))
			(builder->source->dialect == PERF_7_3 ? add_generic_7_3 : add_generic_6_12)(
				builder, listed, pmu, part);
}

static void add_metric(struct entry_builder *builder, const struct listed *listed)
{
	struct list_entry entry = { PART_METRIC, .name = listed->name,
				    .description = listed->description,
				    .scale_unit = scale_unit(builder, 1, listed->unit ?: "") };

	if (listed->pmus.n == 1)
		entry.pmu = listed->pmus.at[0];
	/* As in perf, a metric that is in no group stands for one, which -M then takes. */
	for (size_t i = 0; i < (listed->groups.n ?: 1); i++) {
		entry.topic = listed->groups.n ? listed->groups.at[i] : listed->name;
		add(builder, entry);
	}
}

static void add_sensors(struct entry_builder *builder)
{
	scoped(sensors) struct sensors sensors = hwmon_find(builder->source->machine, NULL, NULL);

	vec_for_each(sensor, &sensors)
		add(builder, (struct list_entry){
				     PART_PMU, "hwmon",
				     keep(builder, str_dup(sensor->has_namesake ? sensor->folder :
										  sensor->device)),
				     keep(builder, str_dup(sensor->alias ?: sensor->name)),
				     sensor->alias ? keep(builder, str_dup(sensor->name)) : NULL,
				     "Hwmon event", sensor->quantity,
				     scale_unit(builder, sensor->scale, sensor->unit),
				     keep(builder, sensor_full_name(sensor)) });
}

static void add_syntax(struct entry_builder *builder)
{
	struct list_entry raw = { PART_SYNTAX, .name = "rNNN", .type = "Raw event descriptor" };

	add(builder, raw);
	vec_for_each(core, &builder->source->machine->cores) {
		raw.name = keep(builder, str_fmt("%s/term=value,.../modifier", (*core)->name));
		add(builder, raw);
	}
	add(builder, (struct list_entry){ PART_SYNTAX, .name = "mem:<addr>[/len][:access]",
					  .type = "Hardware breakpoint" });
}

static int in_order_of_6_12(const void *left, const void *right)
{
	const struct list_entry *a = left, *b = right;
	bool by_name = a->part != PART_TOOL && a->part != PART_CACHE && a->part != PART_SYNTAX;
	int by_pmu = a->part == PART_METRIC ? 0 : strcmp(a->pmu ?: "", b->pmu ?: "");

	return ORDER(a->part, b->part) ?:
		       strcmp(a->topic ?: "", b->topic ?: "") ?:
		       ORDER(b->on_core, a->on_core) ?:
		       by_pmu			     ?:
		       (by_name ? strcmp(a->name, b->name) : ORDER(a->serial, b->serial));
}

/* To perf 7.3 the generic events and the tracepoints are events of PMUs like any other. */
static int in_order_of_7_3(const void *left, const void *right)
{
	struct list_entry a = *(const struct list_entry *)left,
			  b = *(const struct list_entry *)right;

	if (a.part < PART_PMU || a.part == PART_TRACEPOINT)
		a.part = PART_PMU;
	if (b.part < PART_PMU || b.part == PART_TRACEPOINT)
		b.part = PART_PMU;
	return in_order_of_6_12(&a, &b);
}

struct list_entries list_entries_of(const struct list_source *source)
{
	struct entry_builder builder = { source };

	vec_for_each(listed, source->listing) {
		if (str_equal(listed->kind, "metric")) {
			add_metric(&builder, listed);
			continue;
		}
		vec_for_each(name, &listed->pmus)
			add_event(&builder, listed, machine_pmu(source->machine, *name));
	}
	add_sensors(&builder);
	add_syntax(&builder);
	vec_sort(&builder.entries,
		 source->dialect == PERF_7_3 ? in_order_of_7_3 : in_order_of_6_12);
	lookup_deinit(&builder.seen);
	return builder.entries;
}

void drop_list_entries(struct list_entries *entries)
{
	strings_deinit(&entries->texts);
	vec_deinit(entries);
}
