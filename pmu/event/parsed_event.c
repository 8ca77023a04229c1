// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/parsed_event.h"

#include <errno.h>

/* Terms that any event may have. None of them is a field of the PMU. */
enum term_role {
	TERM_FIELD,
	TERM_NAME,
	TERM_PERCORE,
	TERM_CPU,
	TERM_LEGACY_HARDWARE,
	TERM_LEGACY_CACHE,
	TERM_PERIOD,
	TERM_IGNORED,
	TERM_SAMPLING
};

static const struct {
	const char *key;
	enum term_role role;
} common_terms[] = {
	{ "name", TERM_NAME },
	{ "percore", TERM_PERCORE },
	{ "cpu", TERM_CPU },
	{ "legacy-hardware-config", TERM_LEGACY_HARDWARE },
	{ "legacy-cache-config", TERM_LEGACY_CACHE },
	{ "period", TERM_PERIOD },
	{ "metric-id", TERM_IGNORED },
	{ "freq", TERM_SAMPLING },
	{ "time", TERM_SAMPLING },
	{ "branch_type", TERM_SAMPLING },
	{ "call-graph", TERM_SAMPLING },
	{ "stack-size", TERM_SAMPLING },
	{ "max-stack", TERM_SAMPLING },
	{ "nr", TERM_SAMPLING },
	{ "inherit", TERM_SAMPLING },
	{ "no-inherit", TERM_SAMPLING },
	{ "overwrite", TERM_SAMPLING },
	{ "no-overwrite", TERM_SAMPLING },
	{ "aux-output", TERM_SAMPLING },
	{ "aux-sample-size", TERM_SAMPLING },
	{ "aux-action", TERM_SAMPLING },
	{ "ratio-to-prev", TERM_SAMPLING },
};

static enum term_role role_of(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(common_terms); i++)
		if (!strcasecmp(key, common_terms[i].key))
			return common_terms[i].role;
	return TERM_FIELD;
}

/* Split NAME[:MODIFIERS]. Any other colon belongs to a tracepoint's or libpfm4's name. */
static void take_name(struct parsed_event *parsed, const char *text)
{
	const char *colon = strrchr(text, ':');

	if (colon && colon > text && colon[-1] != ':' && syntax_is_modifiers(colon + 1)) {
		parsed->query.name = str_ndup(text, colon - text);
		parsed->suffix = str_dup(colon + 1);
	} else {
		parsed->query.name = str_dup(text);
	}
}

static bool is_field(struct catalog *catalog, const struct parsed_event *parsed, const char *key)
{
	vec_for_each(pmu, &parsed->query.pmus)
		if (encoder_has_field(catalog_encoder(catalog, *pmu), key))
			return true;
	return false;
}

/* The event that a term names, as "cycles" and "event=cycles" do; or NULL. */
static const char *named_event(struct catalog *catalog, const struct parsed_event *parsed,
			       const struct event_term *term)
{
	if (!parsed->query.pmus.n)
		return NULL;
	if (!term->value)
		return is_field(catalog, parsed, term->key) ? NULL : term->key;
	return !strcasecmp(term->key, "event") && !strchr("0123456789-", *term->value) ?
		       term->value :
		       NULL;
}

static struct error *take_field(struct catalog *catalog, struct parsed_event *parsed,
				const struct event_term *term)
{
	const char *name;

	vec_for_each(earlier, &parsed->query.fields)
		if (!strcasecmp(earlier->key, term->key))
			return error_new(EINVAL, NULL, "term '%s' is given twice", term->key);
	name = named_event(catalog, parsed, term);
	if (name && parsed->query.name)
		return error_new(EINVAL, "give each event its own PMU/.../",
				 "neither '%s' nor '%s' is a term, and only one can be the event",
				 parsed->query.name, name);
	if (name) {
		take_name(parsed, name);
		return NULL;
	}

	vec_push(&parsed->query.fields,
		 (struct event_term){ str_dup(term->key), str_dup(term->value) });
	return NULL;
}

/* cpu=2, cpu=2-3 or cpu=cpu_atom. Several such terms add up. */
static struct error *take_cpus(const struct machine *machine, struct cpu_terms *only_on,
			       const char *value)
{
	const struct pmu *pmu = value ? machine_pmu(machine, value) : NULL;
	scoped(cpuset) struct cpuset *cpus = NULL, *absent = NULL;

	only_on->listed = only_on->listed ?: cpuset_new();
	if (pmu) {
		vec_push(&only_on->pmus, pmu);
		return NULL;
	}
	error_free(cpuset_parse(value ?: "?", &cpus));
	if (!cpus)
		return error_new(EINVAL, "write cpu=2, cpu=2-3 or cpu=PMU; repeat it for more",
				 "term 'cpu' names neither CPUs nor a PMU of this machine");
	absent = cpuset_minus(cpus, machine->possible);
	if (cpuset_count(absent))
		return error_new(EINVAL, "hstat --topology shows the CPUs",
				 "this machine has no CPU %d", cpuset_first(absent).nr);
	cpuset_add_all(only_on->listed, cpus);
	return NULL;
}

/* These terms give a generic event by the kernel's number for it. */
static struct error *take_legacy(struct catalog *catalog, struct parsed_event *parsed,
				 const struct event_term *term, uint32_t type)
{
	const struct generic_event *generic = NULL;
	uint64_t config;

	if (term->value && str_to_u64(term->value, 0, &config))
		generic = generic_coded(type, config);
	if (!generic)
		return error_new(EINVAL, "hstat --list shows their names",
				 "term '%s' is not the number of a generic event", term->key);
	if (!parsed->query.pmus.n)
		return error_new(EINVAL, "put it after the name of a core PMU",
				 "term '%s' names an event, and cannot change one", term->key);
	return take_field(catalog, parsed, &(struct event_term){ (char *)generic->name });
}

static struct error *take_term(struct catalog *catalog, struct parsed_event *parsed,
			       const struct event_term *term)
{
	uint64_t number = 1;
	bool is_number = !term->value || str_to_u64(term->value, 0, &number);

	switch (role_of(term->key)) {
	case TERM_FIELD:
		return take_field(catalog, parsed, term);
	case TERM_NAME:
		if (!term->value)
			return error_new(EINVAL, NULL, "term 'name' needs a value");
		str_replace(&parsed->spelling.name, str_dup(term->value));
		return NULL;
	case TERM_PERCORE:
		parsed->percore = number;
		return is_number && number <= 1 ? NULL :
						  error_new(EINVAL, NULL, "percore must be 0 or 1");
	case TERM_CPU:
		if (is_field(catalog, parsed, term->key))
			return take_field(catalog, parsed, term);
		return take_cpus(catalog->machine, &parsed->only_on, term->value);
	case TERM_LEGACY_HARDWARE:
		return take_legacy(catalog, parsed, term, PERF_TYPE_HARDWARE);
	case TERM_LEGACY_CACHE:
		return take_legacy(catalog, parsed, term, PERF_TYPE_HW_CACHE);
	case TERM_PERIOD:
		return is_number ? NULL : error_new(EINVAL, NULL, "period must be a number");
	case TERM_SAMPLING:
		return error_new(EINVAL, "leave it out, or use perf record",
				 "term '%s' is for sampling, and hstat only counts", term->key);
	default:
		return NULL;
	}
}

static void match_pmus(const struct machine *machine, const char *pattern, const struct pmu *core,
		       struct pmu_refs *pmus)
{
	const struct pmu *exact = core && str_equal(pattern, "cpu") ? core : NULL;

	vec_for_each(pmu, &machine->pmus)
		if (!exact && !strcasecmp(pmu->name, pattern))
			exact = pmu;
	if (exact) {
		vec_push(pmus, exact);
		return;
	}
	vec_for_each(pmu, &machine->pmus)
		if (syntax_pmu_matches(pattern, pmu->name))
			vec_push(pmus, pmu);
}

/* HEAD/TERMS/MODIFIERS, where the head is a PMU or else an event. */
static struct error *parse_with_terms(struct catalog *catalog, const char *text, const char *open,
				      const struct pmu *core, struct parsed_event *parsed)
{
	const char *close = syntax_unquoted(open + 1, '/');
	scoped_mem char *head = str_trim(str_ndup(text, open - text));
	scoped(terms) struct terms terms = {};
	struct spelling *typed = &parsed->spelling;

	if (!*close || !*head)
		return error_new(EINVAL, "write PMU/TERM,.../, with both slashes",
				 *close ? "nothing comes before the '/'" :
					  "a '/' or a quote is never closed");
	if (close[1] == ':')
		return error_new(EINVAL, "write PMU/EVENT/u, not PMU/EVENT/:u",
				 "modifiers follow a '/' without a colon");
	typed->terms = str_trim(str_ndup(open + 1, close - open - 1));
	typed->modifiers = str_dup(close + 1);

	match_pmus(catalog->machine, head, core, &parsed->query.pmus);
	if (parsed->query.pmus.n) {
		typed->pmu = take_ptr(&head);
	} else {
		take_name(parsed, head);
		typed->event = take_ptr(&head);
	}
	TRY(syntax_split_terms(typed->terms, &terms));
	vec_for_each(term, &terms)
		TRY(take_term(catalog, parsed, term));
	return NULL;
}

struct error *event_parse(struct catalog *catalog, const char *text, const struct pmu *core,
			  struct parsed_event *parsed)
{
	const char *open = syntax_opening_slash(text);

	if (open)
		return parse_with_terms(catalog, text, open, core, parsed);
	take_name(parsed, text);
	parsed->spelling.event = str_dup(parsed->query.name);
	parsed->spelling.modifiers = str_dup(parsed->suffix ?: "");
	return NULL;
}

void parsed_event_keep_suffix(struct parsed_event *parsed)
{
	str_replace(&parsed->query.name, str_fmt("%s:%s", parsed->query.name, parsed->suffix));
	str_replace(&parsed->suffix, NULL);
	if (parsed->spelling.terms)
		return;
	str_replace(&parsed->spelling.event, str_dup(parsed->query.name));
	*parsed->spelling.modifiers = '\0';
}

void drop_parsed_event(struct parsed_event *parsed)
{
	spelling_deinit(&parsed->spelling);
	vec_deinit(&parsed->query.pmus);
	drop_terms(&parsed->query.fields);
	free(parsed->query.name);
	free(parsed->suffix);
	cpu_terms_deinit(&parsed->only_on);
}
