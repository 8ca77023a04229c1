// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/vendor_event.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "pmu/event/generic.h"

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
	CONFIG_CODE,
	EVENT_ID,
	NODE_TYPE,
	READ_WRITE_MASK,
	ALL_CORES,
	ALL_SLICES,
	SLICE_ID,
	THREAD_MASK,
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
	[CONFIG_CODE] = { "ConfigCode" },
	[EVENT_ID] = { "EventidCode" },
	[NODE_TYPE] = { "NodeType", "type" },
	[READ_WRITE_MASK] = { "RdWrMask", "rdwrmask" },
	[ALL_CORES] = { "EnAllCores", "enallcores" },
	[ALL_SLICES] = { "EnAllSlices", "enallslices" },
	[SLICE_ID] = { "SliceId", "sliceid" },
	[THREAD_MASK] = { "ThreadMask", "threadmask" },
};

/* The kernel's keys that hold numbers, and yet are no part of an event's code. */
static const char *const remark_keys[] = {
	"CollectPEBSRecord",
	"Compat",
	"Counter",
	"CounterHTOff",
	"Data_LA",
	"Deprecated",
	"ELLC",
	"Errata",
	"Experimental",
	"L1_Hit_Indication",
	"Offcore",
	"PDIR_COUNTER",
	"PEBS",
	"PEBScounters",
	"PRECISE_STORE",
	"PerPkg",
	"Precise",
	"RetirementLatencyMax",
	"RetirementLatencyMean",
	"RetirementLatencyMin",
	"SampleAfterValue",
	"ScaleUnit",
	"Speculative",
	"TakenAlone",
};

static const struct {
	uint64_t index;
	const char *term;
} msrs[] = {
	{ 0x1a6, "offcore_rsp" }, { 0x1a7, "offcore_rsp" }, { 0x3e0, "offcore_rsp" },
	{ 0x3f6, "ldlat" },	  { 0x3f7, "frontend" },
};

/* The oldest lists give these no code at all, or a meaningless one. */
static const struct {
	const char *name;
	uint64_t umask;
} uncoded_events[] = {
	{ "inst_retired.any", 1 },
	{ "cpu_clk_unhalted.thread", 2 },
	{ "cpu_clk_unhalted.core", 2 },
	{ "cpu_clk_unhalted.ref", 3 },
};

/*
 * Intel selects these by the extended unit mask alone, and the kernel's tables lose that. What is
 * left is the code of another event, such as all branches.
 */
static const char *const maskless_events[] = {
	"br_inst_retired.cond_taken_fwd",
	"br_misp_retired.cond_taken_fwd",
	"mem_load_retired.l1_hit_l1",
};

/* Any other unit is the PMU uncore_UNIT on x86, and UNIT elsewhere. */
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
	{ "clock", "uncore_clock,uncore_cncu,uncore_cbox_0" },
	{ "l3pmc", "amd_l3" },
	{ "dfpmc", "amd_df" },
	{ "umcpmc", "amd_umc" },
};

/* The lists give free-running counters no code. The kernel wants kind << 4 | number. */
static const struct {
	const char *word;
	uint64_t umask;
} free_running[] = {
	{ "clockticks", 0x10 }, { "total_reqcount", 0x10 },    { "rdcas", 0x20 },
	{ "wrcas", 0x30 },	{ "bandwidth_in.part", 0x20 }, { "bandwidth_out.part", 0x30 },
};

const char *entry_text(struct json_object *entry, const char *key)
{
	struct json_object *value = json_object_object_get(entry, key);

	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}

bool entry_is_uncore(struct json_object *entry)
{
	const char *unit = entry_text(entry, "Unit");

	return *unit && !str_equal(unit, "cpu") && !str_after(unit, "cpu_");
}

struct error *entry_scale_unit(struct json_object *entry, double *scale, const char **unit)
{
	const char *text = entry_text(entry, "ScaleUnit");
	char *end;

	*scale = *text ? strtod(text, &end) : 1;
	*unit = *text ? end + strspn(end, " ") : "";
	if (!isfinite(*scale) || *scale <= 0)
		return error_new(EBADMSG, NULL,
				 "ScaleUnit \"%.64s\" does not start with a positive number", text);
	return NULL;
}

char *vendor_spelling(const char *name)
{
	char *key = str_dup(name);

	for (char *at = key; *at; at++)
		*at = *at == ':' ? '.' : *at == '-' ? '_' : tolower((unsigned char)*at);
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

static void adapt_intel_core(struct vendor_event *event, struct json_object *entry,
			     uint64_t values[NR_FIELDS])
{
	uint64_t config;

	for (size_t i = 0; !values[UMASK] && i < ARRAY_SIZE(maskless_events); i++)
		if (str_equal(event->name, maskless_events[i]))
			event->why_not =
				"the list has lost its extended unit mask; Intel's own lists have it";
	if (values[EVENT_CODE] &&
	    (values[UMASK] || !str_after(entry_text(entry, "Counter"), "Fixed")))
		return;
	for (size_t i = 0; !values[UMASK] && i < ARRAY_SIZE(uncoded_events); i++)
		if (str_equal(event->name, uncoded_events[i].name))
			values[UMASK] = uncoded_events[i].umask;
	if (values[UMASK] > 0xff || (values[EVENT_CODE] && !values[UMASK]))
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

static void adapt_uncore(struct vendor_event *event, struct json_object *entry, enum vendor vendor,
			 uint64_t values[NR_FIELDS])
{
	scoped_mem char *unit = vendor_spelling(entry_text(entry, "Unit"));
	const char *comma = strchr(unit, ',');

	if (!strcasecmp(entry_text(entry, "CounterType"), "FREERUN")) {
		/* Linux 6.1 calls Tiger Lake's memory controller h_imc; no PMU has that name. */
		adapt_free_running(event, str_after(unit, "h_") ?: unit, values);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(odd_units); i++)
		if (str_equal(unit, odd_units[i].unit))
			strings_split(&event->pmus, odd_units[i].pmus, ',');
	/* HiSilicon's "hisi_sccl,ddrc" stands for hisi_sccl1_ddrc0 and its like. */
	if (comma)
		strings_addf(&event->pmus, "%.*s*_%s*", (int)(comma - unit), unit, comma + 1);
	if (!event->pmus.n)
		strings_addf(&event->pmus, "%s%s", vendor == VENDOR_ARM ? "" : "uncore_", unit);
	if (!strcasecmp(entry_text(entry, "Counter"), "FIXED")) {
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

static bool has_field(struct json_object *entry, enum vendor_field field)
{
	return json_object_object_get(entry, fields[field].key);
}

static void write_terms(struct vendor_event *event, struct json_object *entry,
			const uint64_t values[NR_FIELDS])
{
	scoped(strings) struct strings terms = {};
	const char *msr = msr_term(values[MSR_INDEX]), *filter = entry_text(entry, "Filter");

	if (has_field(entry, CONFIG_CODE))
		strings_addf(&terms, "config=0x%" PRIx64, values[CONFIG_CODE]);
	else if (has_field(entry, EVENT_ID))
		strings_addf(&terms, "eventid=0x%" PRIx64, values[EVENT_ID]);
	else
		strings_addf(&terms, "event=0x%" PRIx64, values[EVENT_CODE]);
	for (int field = 0; field < NR_FIELDS; field++)
		if (fields[field].term && values[field])
			strings_addf(&terms, "%s=0x%" PRIx64, fields[field].term, values[field]);
	if (values[MSR_VALUE] && msr)
		strings_addf(&terms, "%s=0x%" PRIx64, msr, values[MSR_VALUE]);
	else if (values[MSR_VALUE])
		event->why_not = "it needs a model-specific register that hstat does not know";
	if (strchr(filter, '='))
		strings_addf(&terms, "%s", filter);
	else if (values[FILTER_VALUE] && str_equal(filter, "Filter1"))
		strings_addf(&terms, "config1=0x%" PRIx64, values[FILTER_VALUE] << 32);
	else if (values[FILTER_VALUE])
		event->why_not = "it needs a filter register that hstat does not know";
	event->terms = strings_join(&terms, ",");
}

static bool is_known_key(const char *key)
{
	for (int field = 0; field < NR_FIELDS; field++)
		if (str_equal(key, fields[field].key))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(remark_keys); i++)
		if (str_equal(key, remark_keys[i]))
			return true;
	return false;
}

/* A later kernel may add a field, and the event would count something else without it. */
static bool has_unknown_field(struct json_object *entry)
{
	json_object_object_foreach(entry, key, value) {
		uint64_t number;

		if (value && str_to_u64(json_object_get_string(value), 0, &number) && number &&
		    !is_known_key(key))
			return true;
	}
	return false;
}

struct error *vendor_event_read(struct json_object *entry, struct list_style style,
				struct vendor_event *ret)
{
	uint64_t values[NR_FIELDS] = {};
	struct vendor_event event = {};
	const char *unit = "";

	if (!*entry_text(entry, "EventName"))
		return error_new(EBADMSG, NULL, "it has no EventName");
	/* The kernel's tables leave out any field that is 0. */
	if (!style.from_kernel && !has_field(entry, EVENT_CODE))
		return error_new(EBADMSG, NULL, "it has no %s", fields[EVENT_CODE].key);
	TRY(read_fields(entry, values));
	TRY(entry_scale_unit(entry, &event.scale, &unit));
	event.name = vendor_spelling(entry_text(entry, "EventName"));
	event.unit = str_dup(unit);
	event.description = str_dup(entry_text(entry, "BriefDescription"));
	event.latency =
		json_object_get_double(json_object_object_get(entry, "RetirementLatencyMean"));
	if (entry_is_uncore(entry))
		adapt_uncore(&event, entry, style.vendor, values);
	else if (style.vendor == VENDOR_INTEL)
		adapt_intel_core(&event, entry, values);
	write_terms(&event, entry, values);
	if (style.from_kernel && has_unknown_field(entry))
		event.why_not = "its entry has a field that this version of hstat does not know";
	*ret = event;
	return NULL;
}

void vendor_event_deinit(struct vendor_event *event)
{
	free(event->name);
	free(event->description);
	free(event->terms);
	free(event->unit);
	strings_deinit(&event->pmus);
}

bool vendor_event_counts_on(const struct vendor_event *event, const struct machine *machine,
			    const struct pmu *pmu)
{
	if (pmu->kind != PMU_UNCORE)
		return false;
	vec_for_each(pattern, &event->pmus) {
		if (syntax_pmu_matches(*pattern, pmu->name))
			return true;
		if (pattern == &event->pmus.at[event->pmus.n - 1])
			break;
		vec_for_each(other, &machine->pmus)
			if (syntax_pmu_matches(*pattern, other->name))
				return false;
	}
	return false;
}

struct error *vendor_event_encode(const struct vendor_event *event, struct encoder *encoder,
				  struct event_code *code)
{
	scoped(terms) struct terms terms = {};

	if (event->why_not)
		return error_new(ENOENT, NULL, "%s", event->why_not);
	TRY(syntax_split_terms(event->terms, &terms));
	/* The lists have one name for the register that newer cores' PMUs call offmodule_rsp. */
	vec_for_each(term, &terms)
		if (str_equal(term->key, "offcore_rsp") &&
		    encoder_has_field(encoder, "offmodule_rsp"))
			str_replace(&term->key, str_dup("offmodule_rsp"));
	return error_hint(encoder_set_fields(encoder, &terms, code),
			  "the vendor's list gives %s, which may need a newer kernel",
			  event->terms);
}
