// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/vendor_list.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "pmu/event/generic.h"

#define NOT_A_LIST_HINT "take the event lists from https://github.com/intel/perfmon"
/* The kernel's event code for an uncore unit's fixed and free-running counters. */
#define UNCORE_FIXED 0xff

enum vendor_field {
	EVENT_CODE,
	UMASK,
	EXT_SEL,
	UMASK_EXT,
	MSR_INDEX,
	MSR_VALUE,
	FILTER_VALUE,
	PORT_MASK,
	FC_MASK,
	EDGE_DETECT,
	INVERT,
	COUNTER_MASK,
	EQUAL,
	ANY_THREAD,
	NR_FIELDS
};

static const struct {
	const char *key;
	const char *term; /* NULL if it is not a term by itself */
} fields[NR_FIELDS] = {
	[EVENT_CODE] = { "EventCode" },
	[UMASK] = { "UMask", "umask" },
	[EXT_SEL] = { "ExtSel" },
	[UMASK_EXT] = { "UMaskExt" },
	[MSR_INDEX] = { "MSRIndex" },
	[MSR_VALUE] = { "MSRValue" },
	[FILTER_VALUE] = { "FILTER_VALUE" },
	[PORT_MASK] = { "PortMask", "ch_mask" },
	[FC_MASK] = { "FCMask", "fc_mask" },
	[EDGE_DETECT] = { "EdgeDetect", "edge" },
	[INVERT] = { "Invert", "inv" },
	[COUNTER_MASK] = { "CounterMask", "cmask" },
	[EQUAL] = { "Equal", "eq" },
	[ANY_THREAD] = { "AnyThread", "any" },
};

static const struct {
	uint64_t index;
	const char *term;
} msrs[] = {
	{ 0x1a6, "offcore_rsp" },
	{ 0x1a7, "offcore_rsp" },
	{ 0x3f6, "ldlat" },
	{ 0x3f7, "frontend" },
};

/* The oldest lists give these no code at all. */
static const struct {
	const char *name;
	uint64_t umask;
} uncoded_events[] = {
	{ "inst_retired.any", 1 },
	{ "cpu_clk_unhalted.thread", 2 },
	{ "cpu_clk_unhalted.ref", 3 },
};

/* Any other unit is the PMU uncore_UNIT. */
static const struct {
	const char *unit, *pmus;
} odd_units[] = {
	{ "cbo", "uncore_cbox" },
	{ "hac_cbo", "uncore_hac_cbox" },
	{ "sbo", "uncore_sbox" },
	{ "qpi ll", "uncore_qpi" },
	{ "upi ll", "uncore_upi" },
	{ "imph-u", "uncore_arb" },
	{ "ncu", "uncore_clock,uncore_cncu,uncore_cbox_0" },
};

/* The lists give free-running counters no code. The kernel wants kind << 4 | number. */
static const struct {
	const char *word;
	uint64_t umask;
} free_running[] = {
	{ "clockticks", 0x10 }, { "total_reqcount", 0x10 },    { "rdcas", 0x20 },
	{ "wrcas", 0x30 },	{ "bandwidth_in.part", 0x20 }, { "bandwidth_out.part", 0x30 },
};

/* "" if it is absent or is no string. */
static const char *text_of(struct json_object *entry, const char *key)
{
	struct json_object *value = json_object_object_get(entry, key);

	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}

char *vendor_list_spelling(const char *name)
{
	char *key = str_dup(name);

	for (char *at = key; *at; at++)
		*at = *at == ':' ? '.' : tolower((unsigned char)*at);
	return key;
}

/* Intel writes numbers as strings, in decimal or hex, and may list equivalents: take the first. */
static struct error *read_number(struct json_object *entry, const char *key, uint64_t *ret)
{
	struct json_object *value = json_object_object_get(entry, key);
	const char *text = value ? json_object_get_string(value) : "0";
	scoped_mem char *first = str_trim(str_ndup(text, strcspn(text, ",")));
	scoped_mem char *shown = NULL;

	*ret = 0;
	if (str_to_u64(first, 0, ret) || str_equal(first, "null") || str_equal(first, "na"))
		return NULL;
	shown = str_excerpt(text);
	return error_new(EBADMSG, NULL, "%s \"%s\" is not a number", key, shown);
}

static struct error *read_fields(struct json_object *entry, uint64_t values[NR_FIELDS])
{
	if (!json_object_object_get(entry, fields[EVENT_CODE].key))
		return error_new(EBADMSG, NOT_A_LIST_HINT, "it has no %s", fields[EVENT_CODE].key);
	for (int field = 0; field < NR_FIELDS; field++)
		TRY(read_number(entry, fields[field].key, &values[field]));
	if (values[EXT_SEL] >> 32 || values[UMASK_EXT] >> 56 || values[FILTER_VALUE] >> 32)
		return error_new(EBADMSG, NULL, "ExtSel, UMaskExt or FILTER_VALUE is too large");
	values[EVENT_CODE] |= values[EXT_SEL] << 8;
	/* For an I/O unit, UMaskExt repeats the two masks, which have terms of their own. */
	if (!values[PORT_MASK] && !values[FC_MASK])
		values[UMASK] |= values[UMASK_EXT] << 8;
	return NULL;
}

static void adapt_core(const struct vendor_event *event, uint64_t values[NR_FIELDS])
{
	uint64_t config;

	if (values[EVENT_CODE])
		return;
	for (size_t i = 0; !values[UMASK] && i < ARRAY_SIZE(uncoded_events); i++)
		if (str_equal(event->name, uncoded_events[i].name))
			values[UMASK] = uncoded_events[i].umask;
	if (values[UMASK] > 0xff)
		return;
	config = generic_intel_config(values[UMASK] << 8);
	values[EVENT_CODE] = config & 0xff;
	values[UMASK] = config >> 8;
}

static void adapt_free_running(struct vendor_event *event, const char *unit,
			       uint64_t values[NR_FIELDS])
{
	const char *controller = strstr(event->name, "_mc");

	if (controller && isdigit((unsigned char)controller[3]))
		strings_addf(&event->pmus, "uncore_%s_free_running_%c", unit, controller[3]);
	else
		strings_addf(&event->pmus, "uncore_%s_free_running", unit);
	values[EVENT_CODE] = UNCORE_FIXED;
	for (size_t i = 0; i < ARRAY_SIZE(free_running); i++) {
		const char *after = strstr(event->name, free_running[i].word);

		if (!after)
			continue;
		after += strlen(free_running[i].word);
		values[UMASK] = free_running[i].umask;
		if (isdigit((unsigned char)*after))
			values[UMASK] += *after - '0';
		return;
	}
	event->why_not = "the list does not say which free-running counter it is";
}

static void adapt_uncore(struct vendor_event *event, struct json_object *entry,
			 uint64_t values[NR_FIELDS])
{
	scoped_mem char *unit = vendor_list_spelling(text_of(entry, "Unit"));

	if (!strcasecmp(text_of(entry, "CounterType"), "FREERUN")) {
		adapt_free_running(event, unit, values);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(odd_units); i++)
		if (str_equal(unit, odd_units[i].unit))
			strings_split(&event->pmus, odd_units[i].pmus, ',');
	if (!event->pmus.n)
		strings_addf(&event->pmus, "uncore_%s", unit);
	if (!strcasecmp(text_of(entry, "Counter"), "FIXED")) {
		values[EVENT_CODE] = UNCORE_FIXED;
		values[UMASK] = 0;
	}
}

static const char *msr_term(uint64_t index)
{
	for (size_t i = 0; i < ARRAY_SIZE(msrs); i++)
		if (msrs[i].index == index)
			return msrs[i].term;
	return NULL;
}

static void write_terms(struct vendor_event *event, struct json_object *entry,
			const uint64_t values[NR_FIELDS])
{
	scoped(strings) struct strings terms = {};
	const char *msr = msr_term(values[MSR_INDEX]);

	strings_addf(&terms, "event=0x%" PRIx64, values[EVENT_CODE]);
	for (int field = 0; field < NR_FIELDS; field++)
		if (fields[field].term && values[field])
			strings_addf(&terms, "%s=0x%" PRIx64, fields[field].term, values[field]);
	if (values[MSR_VALUE] && msr)
		strings_addf(&terms, "%s=0x%" PRIx64, msr, values[MSR_VALUE]);
	else if (values[MSR_VALUE])
		event->why_not = "it needs a model-specific register that hstat does not know";
	if (values[FILTER_VALUE] && str_equal(text_of(entry, "Filter"), "Filter1"))
		strings_addf(&terms, "config1=0x%" PRIx64, values[FILTER_VALUE] << 32);
	else if (values[FILTER_VALUE])
		event->why_not = "it needs a filter register that hstat does not know";
	event->terms = strings_join(&terms, ",");
}

static struct error *add_event(struct vendor_list *list, struct json_object *entry)
{
	const char *name = text_of(entry, "EventName");
	struct vendor_event *event;
	uint64_t values[NR_FIELDS] = {};

	if (!*name)
		return error_new(EBADMSG, NOT_A_LIST_HINT, "it has no EventName");
	TRY(read_fields(entry, values));
	/* The experimental uncore list repeats some events of the main one. */
	if (vendor_list_find(list, name))
		return NULL;
	event = vec_add(list);
	event->name = vendor_list_spelling(name);
	event->description = str_dup(text_of(entry, "BriefDescription"));
	lookup_add(&list->by_name, event->name, strlen(event->name), list->n - 1);
	if (*text_of(entry, "Unit"))
		adapt_uncore(event, entry, values);
	else
		adapt_core(event, values);
	write_terms(event, entry, values);
	return NULL;
}

struct error *vendor_list_add(struct vendor_list *list, struct json_object *root)
{
	/* Older files are the bare array. */
	struct json_object *entries = json_object_object_get(root, "Events") ?: root;

	if (!json_object_is_type(entries, json_type_array))
		return error_new(EBADMSG, NOT_A_LIST_HINT,
				 "not an event list: the top level has no array \"Events\"");
	for (size_t i = 0; i < json_object_array_length(entries); i++) {
		struct json_object *entry = json_object_array_get_idx(entries, i);
		const char *name = text_of(entry, "EventName");

		TRY(error_prefix(add_event(list, entry), "Events[%zu]%s%.64s", i, *name ? ", " : "",
				 name));
	}
	return NULL;
}

const struct vendor_event *vendor_list_find(const struct vendor_list *list, const char *name)
{
	scoped_mem char *key = vendor_list_spelling(name);
	size_t index = lookup_get(&list->by_name, key, strlen(key));

	return index == NO_INDEX ? NULL : &list->at[index];
}

void vendor_list_deinit(struct vendor_list *list)
{
	vec_for_each(event, list) {
		free(event->name);
		free(event->description);
		free(event->terms);
		strings_deinit(&event->pmus);
	}
	vec_deinit(list);
	lookup_deinit(&list->by_name);
}
