// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/resolve.h"

#include <errno.h>
#include <inttypes.h>

#include "pmu/event/pebs.h"

#define INTEL_SLOTS 0x0400
#define INTEL_TOPDOWN 0x8000 /* and the 15 unit masks after it */

/* The lookup of one name on one PMU. */
struct attempt {
	struct catalog *catalog;
	const struct query *query;
	struct encoder *encoder; /* NULL, like enc.pmu, if the machine has no core PMU */
	struct encoding enc;
	enum event_kind kind;
	struct modifiers mods;
};

/*
 * A resolver looks for the name in one place, and clears enc.missing if it is there. ENOENT, ERANGE
 * and EOPNOTSUPP say why this one PMU cannot count a known name; any other error ends the search.
 */
typedef struct error *resolver_fn(struct attempt *attempt);

static bool is_tool(const struct pmu *pmu)
{
	return pmu && str_equal(pmu->name, "tool");
}

static void describe_generic(struct attempt *attempt, const struct generic_event *generic)
{
	attempt->kind = generic->kind;
	attempt->enc.generic = generic->name;
	attempt->enc.snapshot = generic->kind == EVENT_TOOL && (generic->config == TOOL_MAX_RSS ||
								generic->config >= TOOL_FIRST_FACT);
	attempt->enc.scale = generic->scale != 0 ? generic->scale : 1;
	str_replace(&attempt->enc.unit, str_dup(generic->unit ?: ""));
}

static struct error *take_alias(struct attempt *attempt, const char *alias)
{
	const struct generic_event *generic = generic_of_alias(alias);

	TRY(encoder_apply_alias(attempt->encoder, alias, &attempt->query->fields, &attempt->enc));
	attempt->enc.generic = generic && pmu_is_core(attempt->enc.pmu) ? generic->name : NULL;
	attempt->enc.missing = false;
	return NULL;
}

static struct error *from_sysfs(struct attempt *attempt)
{
	const char *alias = attempt->encoder ?
				    encoder_find_alias(attempt->encoder, attempt->query->name) :
				    NULL;

	return alias ? take_alias(attempt, alias) : NULL;
}

static bool belongs_on(const struct generic_event *generic, const struct machine *machine,
		       const struct pmu *pmu)
{
	if (generic->kind == EVENT_PMU)
		return !pmu || pmu_is_core(pmu);
	if (generic->kind == EVENT_TOOL)
		return is_tool(pmu);
	if (generic->kind == EVENT_OFF_CPU && machine->cores.n)
		return pmu_is_core(pmu);
	return pmu && pmu->type == PERF_TYPE_SOFTWARE;
}

/*
 * Put the PMU's type in the upper bits of config. Older kernels refuse that, so keep the PMU's own
 * code for the event as a fallback.
 */
static struct error *add_extended_type(struct attempt *attempt, const struct generic_event *generic)
{
	const char *alias = encoder_alias_for(attempt->encoder, generic);
	struct encoding *enc = &attempt->enc, own = { .code.type = enc->pmu->type };

	enc->code.config |= (uint64_t)enc->pmu->type << PERF_PMU_TYPE_SHIFT;
	if (!alias)
		return NULL;
	TRY(encoder_apply_alias(attempt->encoder, alias, &attempt->query->fields, &own));
	enc->has_fallback = true;
	enc->fallback = own.code;
	encoding_deinit(&own);
	return NULL;
}

static struct error *take_generic(struct attempt *attempt, const struct generic_event *generic)
{
	const struct machine *machine = attempt->catalog->machine;
	struct encoding *enc = &attempt->enc;

	if (!generic || !belongs_on(generic, machine, enc->pmu))
		return NULL;
	if (attempt->query->fields.n && generic->kind != EVENT_PMU)
		return error_new(EINVAL, NULL, "%s has no term '%s'", generic->name,
				 attempt->query->fields.at->key);
	/* A generic number has no fields to change, so start from the PMU's own code. */
	if (attempt->query->fields.n && enc->pmu) {
		const char *alias = encoder_alias_for(attempt->encoder, generic);

		if (alias)
			return take_alias(attempt, alias);
		return error_new(ENOENT, "give the event's own code, as in PMU/event=0x3c,cmask=1/",
				 "%s does not show its code for %s, so no term can be added",
				 enc->pmu->name, generic->name);
	}
	describe_generic(attempt, generic);
	enc->missing = false;
	enc->code.config = generic->config;
	if (generic->kind != EVENT_PMU)
		return NULL;
	enc->code.type = generic->type;
	return machine_is_hybrid(machine) ? add_extended_type(attempt, generic) : NULL;
}

static struct error *from_generic(struct attempt *attempt)
{
	return take_generic(attempt, generic_named(attempt->query->name));
}

static bool parse_raw(const char *name, uint64_t *config)
{
	return (*name == 'r' || *name == 'R') && str_to_u64(name + 1, 16, config);
}

static struct error *from_raw(struct attempt *attempt)
{
	struct encoding *enc = &attempt->enc;

	if (attempt->query->pmus.n ? !is_tool(enc->pmu) : !enc->pmu || pmu_is_core(enc->pmu))
		enc->missing = !parse_raw(attempt->query->name, &enc->code.config);
	enc->raw = true;
	return NULL;
}

static struct error *from_fields(struct attempt *attempt)
{
	if (is_tool(attempt->enc.pmu))
		return error_new(ENOENT, NULL, "the tool events have names, and no codes");
	attempt->enc.missing = false;
	attempt->enc.raw = true;
	return NULL;
}

static struct error *from_vendor(struct attempt *attempt)
{
	struct catalog *catalog = attempt->catalog;
	struct encoding *enc = &attempt->enc;
	const struct pmu *core = pmu_is_core(enc->pmu) ? enc->pmu : NULL;
	const struct vendor_event *event;

	if (!enc->pmu || enc->pmu->kind == PMU_OTHER)
		return NULL;
	TRY(vendor_find(catalog->vendor, core, attempt->query->name, &event));
	if (!event ||
	    (core ? event->pmus.n : !vendor_event_counts_on(event, catalog->machine, enc->pmu)))
		return NULL;
	TRY(vendor_event_encode(event, attempt->encoder, &enc->code));
	enc->scale = event->scale;
	str_replace(&enc->unit, str_dup(event->unit));
	enc->missing = false;
	return NULL;
}

static struct error *from_libpfm(struct attempt *attempt)
{
	struct pfm *pfm = attempt->catalog->pfm;
	struct pfm_code found = {};

	if (attempt->enc.pmu)
		TRY(pfm_encode(pfm, attempt->enc.pmu, attempt->query->name, &found));
	if (found.found) {
		attempt->enc.code = found.code;
		attempt->enc.raw = found.raw;
		attempt->enc.missing = false;
	} else {
		found = pfm_encode_generic(pfm, attempt->query->name);
		if (found.found)
			TRY(take_generic(attempt,
					 generic_coded(found.code.type, found.code.config)));
	}
	attempt->mods = found.mods;
	return NULL;
}

/* Derive the event's kind and its part in top-down from the code, whichever resolver gave it. */
static void classify(struct attempt *attempt)
{
	struct encoding *enc = &attempt->enc;
	const struct generic_event *generic = generic_coded(enc->code.type, enc->code.config);
	uint64_t intel_code = enc->code.config & 0xffff;

	if (attempt->kind != EVENT_PMU || !enc->pmu)
		return;
	if (enc->code.type == PERF_TYPE_SOFTWARE && generic)
		describe_generic(attempt, generic);
	else if (enc->code.type == PERF_TYPE_SOFTWARE)
		attempt->kind = EVENT_SOFTWARE;
	else if (enc->code.type == PERF_TYPE_TRACEPOINT)
		attempt->kind = EVENT_TRACEPOINT;
	else if (enc->code.type == PERF_TYPE_BREAKPOINT)
		attempt->kind = EVENT_BREAKPOINT;
	else if (pmu_is_core(enc->pmu) && enc->code.type == enc->pmu->type &&
		 (intel_code == INTEL_SLOTS || (intel_code & ~0x0f00) == INTEL_TOPDOWN) &&
		 encoder_find_alias(attempt->encoder, "slots"))
		enc->slots = intel_code == INTEL_SLOTS ? SLOTS_LEADER : SLOTS_MEMBER;
}

static struct encoding missing_on(const struct pmu *pmu)
{
	return (struct encoding){ .pmu = pmu,
				  .missing = true,
				  .code.type = pmu ? pmu->type : PERF_TYPE_RAW,
				  .scale = 1,
				  .unit = str_dup("") };
}

static struct attempt attempt_on(struct catalog *catalog, const struct query *query,
				 const struct pmu *pmu)
{
	return (struct attempt){ .catalog = catalog,
				 .query = query,
				 .encoder = pmu ? catalog_encoder(catalog, pmu) : NULL,
				 .enc = missing_on(pmu) };
}

/* Whether a term only says how to count the event, in the same way on every core type. */
static bool only_qualifies(const struct event_term *term)
{
	static const char *const keys[] = {
		"any",
		"cmask",
		"edge",
		"eq",
		"in_tx",
		"in_tx_cp",
		"inv",
		"long",
		"pc",
		"rdpmc",
		"threshold",
		"threshold_compare",
		"threshold_count",
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcasecmp(term->key, keys[i]))
			return true;
	return false;
}

static struct error *run_attempt(struct attempt *attempt, resolver_fn *resolver)
{
	const struct terms *fields = &attempt->query->fields;

	TRY(resolver(attempt));
	if (attempt->enc.missing)
		return NULL;
	if (fields->n && attempt->encoder) {
		TRY(encoder_set_fields(attempt->encoder, fields, &attempt->enc.code));
		attempt->enc.generic = NULL;
	}
	vec_for_each(term, fields)
		attempt->enc.raw |= !only_qualifies(term);
	classify(attempt);
	return pebs_check(attempt->encoder, &attempt->enc.code);
}

static void keep_attempt(struct attempt *attempt, struct event *event)
{
	event->kind = attempt->kind;
	event->mods.user |= attempt->mods.user;
	event->mods.kernel |= attempt->mods.kernel;
	event->mods.hypervisor |= attempt->mods.hypervisor;
	event->mods.guest |= attempt->mods.guest;
	vec_push(&event->encodings, attempt->enc);
}

static bool concerns_one_pmu(const struct error *err)
{
	return err->errnum == ENOENT || err->errnum == ERANGE || err->errnum == EOPNOTSUPP;
}

/* A core PMU that lacks the event still gets an encoding, to show that it does. */
static void keep_missing(const struct pmu *pmu, const struct error *why, struct event *event)
{
	struct encoding enc = missing_on(pmu);

	if (why && why->errnum == EOPNOTSUPP)
		enc.why_refused = str_dup(why->cause);
	vec_push(&event->encodings, enc);
}

static struct error *try_pmus(struct catalog *catalog, const struct query *query,
			      const struct pmu_refs *pmus, resolver_fn *resolver,
			      struct event *event)
{
	struct error *refusal = NULL;
	bool found = false;

	vec_for_each(pmu, pmus) {
		struct attempt attempt = attempt_on(catalog, query, *pmu);
		struct error *err = run_attempt(&attempt, resolver);

		if (!err && !attempt.enc.missing) {
			keep_attempt(&attempt, event);
			found = true;
			continue;
		}
		free(attempt.enc.unit);
		if (err && !concerns_one_pmu(err)) {
			error_free(refusal);
			return err;
		}
		if (!*pmu || pmu_is_core(*pmu))
			keep_missing(*pmu, err, event);
		refusal = error_first(refusal, err);
	}
	if (found) {
		error_free(refusal);
		return NULL;
	}
	event_clear_encodings(event);
	return refusal;
}

DEFINE_SCOPED_STRUCT(pmu_refs, vec_deinit)

/*
 * Try the core PMUs first, and the others only if no core PMU has the name. A sum over cores and a
 * unit that they share would mean nothing.
 */
static struct error *try_resolver(struct catalog *catalog, const struct query *query,
				  resolver_fn *resolver, struct event *event)
{
	scoped(pmu_refs) struct pmu_refs cores = {}, others = {};

	if (query->pmus.n)
		return try_pmus(catalog, query, &query->pmus, resolver, event);
	vec_for_each(pmu, &catalog->machine->pmus)
		vec_push(pmu_is_core(pmu) ? &cores : &others, pmu);
	if (!cores.n)
		vec_push(&cores, NULL);
	TRY(try_pmus(catalog, query, &cores, resolver, event));
	return event->encodings.n ? NULL : try_pmus(catalog, query, &others, resolver, event);
}

struct error *resolve_name(struct catalog *catalog, const struct query *query, struct event *event)
{
	/* Sysfs comes before raw codes, or an event called "read" would be the code 0xead. */
	static resolver_fn *const cheapest_first[] = { from_generic, from_sysfs, from_raw,
						       from_vendor, from_libpfm };

	if (!query->name)
		return try_resolver(catalog, query, from_fields, event);
	for (size_t i = 0; i < ARRAY_SIZE(cheapest_first) && !event->encodings.n; i++) {
		/* A server has hundreds of PMUs, and this answer is the same for each. */
		if (cheapest_first[i] == from_generic && !generic_named(query->name))
			continue;
		/* A name with a dash is never a vendor's, so their lists need not be loaded. */
		if (cheapest_first[i] == from_vendor && strchr(query->name, '-') &&
		    !strstr(query->name, "::"))
			break;
		TRY(try_resolver(catalog, query, cheapest_first[i], event));
	}
	return NULL;
}

static const struct pmu *pmu_of_type(const struct machine *machine, uint32_t type)
{
	vec_for_each(pmu, &machine->pmus)
		if (pmu->type == type && !is_tool(pmu))
			return pmu;
	return NULL;
}

struct error *resolve_code(struct catalog *catalog, struct event_code code, struct event *event)
{
	const struct pmu *pmu = pmu_of_type(catalog->machine, code.type);
	const struct generic_event *generic = generic_coded(code.type, code.config);
	scoped_mem char *name = NULL;
	struct attempt attempt;

	if (generic || (!pmu && code.type == PERF_TYPE_RAW)) {
		name = generic ? str_dup(generic->name) : str_fmt("r%" PRIx64, code.config);
		return try_resolver(catalog, &(struct query){ .name = name },
				    generic ? from_generic : from_raw, event);
	}
	if (code.type == PERF_TYPE_HARDWARE || code.type == PERF_TYPE_HW_CACHE)
		return error_new(ENOENT, "to choose a core type, write PMU/EVENT/",
				 "no generic event has the number 0x%" PRIx64, code.config);
	if (!pmu)
		return error_new(ENOENT, "hstat --topology shows each PMU's type",
				 "no PMU has the type %" PRIu32, code.type);
	TRY(pebs_check(catalog_encoder(catalog, pmu), &code));
	attempt = attempt_on(catalog, NULL, pmu);
	attempt.enc.code = code;
	attempt.enc.missing = false;
	attempt.enc.raw = true;
	classify(&attempt);
	keep_attempt(&attempt, event);
	event->names_pmu |= pmu_is_core(pmu);
	return NULL;
}

bool name_is_builtin(struct catalog *catalog, const char *name)
{
	uint64_t config;

	if (generic_named(name) || parse_raw(name, &config))
		return true;
	vec_for_each(pmu, &catalog->machine->pmus)
		if (encoder_find_alias(catalog_encoder(catalog, pmu), name))
			return true;
	return false;
}

bool name_has_umask(struct catalog *catalog, const char *name, const char *suffix)
{
	scoped_mem char *whole = str_fmt("%s.%s", name, suffix);

	vec_for_each(pmu, &catalog->machine->pmus) {
		const struct vendor_event *event = NULL;

		/* The lookup that follows reports a damaged list. */
		error_free(
			vendor_find(catalog->vendor, pmu_is_core(pmu) ? pmu : NULL, whole, &event));
		if (event)
			return true;
	}
	return pfm_has_umask(catalog->pfm, name, suffix);
}
