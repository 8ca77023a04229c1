// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/draft.h"

#include <errno.h>

/* Terms that any event may have. None of them is a field of the PMU. */
enum term_role {
	TERM_FIELD,
	TERM_NAME,
	TERM_PERCORE,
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
};

static enum term_role role_of(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(common_terms); i++)
		if (!strcasecmp(key, common_terms[i].key))
			return common_terms[i].role;
	return TERM_FIELD;
}

/* Take NAME[:MODIFIERS]. Any other colon belongs to a tracepoint's or libpfm4's name. */
static void take_name(struct draft *draft, const char *text)
{
	const char *colon = strrchr(text, ':');

	if (colon && colon > text && colon[-1] != ':' && syntax_is_modifiers(colon + 1)) {
		draft->query.name = str_ndup(text, colon - text);
		draft->suffix = str_dup(colon + 1);
	} else {
		draft->query.name = str_dup(text);
	}
}

static bool is_field(struct catalog *catalog, const struct draft *draft, const char *key)
{
	vec_for_each(pmu, &draft->query.pmus)
		if (encoder_has_field(catalog_encoder(catalog, *pmu), key))
			return true;
	return false;
}

/* The event that a term names, as "cycles" and "event=cycles" do; or NULL. */
static const char *named_event(struct catalog *catalog, const struct draft *draft,
			       const struct event_term *term)
{
	if (!draft->query.pmus.n)
		return NULL;
	if (!term->value)
		return is_field(catalog, draft, term->key) ? NULL : term->key;
	return !strcasecmp(term->key, "event") && !strchr("0123456789-", *term->value) ?
		       term->value :
		       NULL;
}

static struct error *take_field(struct catalog *catalog, struct draft *draft,
				const struct event_term *term)
{
	const char *name;

	vec_for_each(earlier, &draft->query.fields)
		if (!strcasecmp(earlier->key, term->key))
			return error_new(EINVAL, NULL, "term '%s' is given twice", term->key);
	name = named_event(catalog, draft, term);
	if (name && draft->query.name)
		return error_new(EINVAL, "give each event its own PMU/.../",
				 "neither '%s' nor '%s' is a term, and only one can be the event",
				 draft->query.name, name);
	if (name) {
		take_name(draft, name);
		return NULL;
	}

	vec_push(&draft->query.fields,
		 (struct event_term){ str_dup(term->key), str_dup(term->value) });
	return NULL;
}

static struct error *take_term(struct catalog *catalog, struct draft *draft,
			       const struct event_term *term)
{
	uint64_t number = 1;
	bool is_number = !term->value || str_to_u64(term->value, 0, &number);

	switch (role_of(term->key)) {
	case TERM_FIELD:
		return take_field(catalog, draft, term);
	case TERM_NAME:
		if (!term->value)
			return error_new(EINVAL, NULL, "term 'name' needs a value");
		str_replace(&draft->spelling.name, str_dup(term->value));
		return NULL;
	case TERM_PERCORE:
		draft->percore = number;
		return is_number && number <= 1 ? NULL :
						  error_new(EINVAL, NULL, "percore must be 0 or 1");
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
				      const struct pmu *core, struct draft *draft)
{
	const char *close = syntax_unquoted(open + 1, '/');
	scoped_mem char *head = str_trim(str_ndup(text, open - text));
	scoped(terms) struct terms terms = {};
	struct spelling *typed = &draft->spelling;

	if (!*close || !*head)
		return error_new(EINVAL, "write PMU/TERM,.../, with both slashes",
				 *close ? "nothing comes before the '/'" :
					  "a '/' or a quote is never closed");
	if (close[1] == ':')
		return error_new(EINVAL, "write PMU/EVENT/u, not PMU/EVENT/:u",
				 "modifiers follow a '/' without a colon");
	typed->terms = str_trim(str_ndup(open + 1, close - open - 1));
	typed->modifiers = str_dup(close + 1);

	match_pmus(catalog->machine, head, core, &draft->query.pmus);
	if (draft->query.pmus.n) {
		typed->pmu = take_ptr(&head);
	} else {
		take_name(draft, head);
		typed->event = take_ptr(&head);
	}
	TRY(syntax_split_terms(typed->terms, &terms));
	vec_for_each(term, &terms)
		TRY(take_term(catalog, draft, term));
	return NULL;
}

struct error *draft_parse(struct catalog *catalog, const char *text, const struct pmu *core,
			  struct draft *draft)
{
	const char *open = syntax_opening_slash(text);

	if (open)
		return parse_with_terms(catalog, text, open, core, draft);
	take_name(draft, text);
	draft->spelling.event = str_dup(draft->query.name);
	draft->spelling.modifiers = str_dup(draft->suffix ?: "");
	return NULL;
}

void draft_keep_suffix(struct draft *draft)
{
	str_replace(&draft->query.name, str_fmt("%s:%s", draft->query.name, draft->suffix));
	str_replace(&draft->suffix, NULL);
	if (draft->spelling.terms)
		return;
	str_replace(&draft->spelling.event, str_dup(draft->query.name));
	*draft->spelling.modifiers = '\0';
}

void drop_draft(struct draft *draft)
{
	spelling_deinit(&draft->spelling);
	vec_deinit(&draft->query.pmus);
	drop_terms(&draft->query.fields);
	free(draft->query.name);
	free(draft->suffix);
}
