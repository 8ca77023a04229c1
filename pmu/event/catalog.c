// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/catalog.h"

#include <errno.h>

#include "pmu/event/match.h"
#include "pmu/event/unknown.h"

struct catalog *catalog_new(const struct machine *machine, const char *event_dir)
{
	struct catalog *catalog = mem_new(1, struct catalog);

	catalog->machine = machine;
	catalog->encoders = mem_new(machine->pmus.n, struct encoder *);
	for (size_t i = 0; i < machine->pmus.n; i++)
		catalog->encoders[i] = encoder_new(machine, &machine->pmus.at[i]);
	catalog->tracefs = tracefs_new(machine);
	catalog->vendor = vendor_data_new(machine, event_dir);
	catalog->pfm = pfm_new(machine);
	return catalog;
}

void catalog_free(struct catalog *catalog)
{
	if (!catalog)
		return;
	for (size_t i = 0; i < catalog->machine->pmus.n; i++)
		encoder_free(catalog->encoders[i]);
	events_deinit(&catalog->resolved);
	lookup_deinit(&catalog->resolved_by_name);
	free(catalog->encoders);
	tracefs_free(catalog->tracefs);
	vendor_data_free(catalog->vendor);
	pfm_free(catalog->pfm);
	free(catalog);
}

static struct error *parse_item(struct catalog *catalog, const struct item *item,
				enum event_syntax syntax, size_t groups_before,
				struct events *events)
{
	scoped(name_match) struct name_match match = { catalog, item, .syntax = syntax };
	size_t number = events->n ? events->at[events->n - 1].item + 1 : 0;

	TRY(match_item(&match));
	if (!match.found.n)
		return unknown_event(catalog, &match.parsed, take_ptr(&match.no_tracefs));
	if (events->n + match.found.n > EVENT_LIMIT)
		return error_new(E2BIG, NULL, "too many events: the limit is %d", EVENT_LIMIT);
	vec_for_each(event, &match.found) {
		event->item = number;
		event->group = item->group ? groups_before + item->group : 0;
		vec_push(events, *event);
	}
	vec_deinit(&match.found);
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

struct error *catalog_resolve(struct catalog *catalog, const char *name, const struct pmu *core,
			      struct event *ret)
{
	scoped_mem char *key = str_fmt("%s %s", core ? core->name : "", name);
	size_t at = lookup_get(&catalog->resolved_by_name, key, strlen(key));

	if (at == NO_INDEX) {
		struct event event = {};

		TRY(match_one(catalog, name, core, &event));
		at = lookup_add(&catalog->resolved_by_name, key, strlen(key), catalog->resolved.n);
		vec_push(&catalog->resolved, event);
	}
	*ret = event_copy(&catalog->resolved.at[at]);
	return NULL;
}

bool catalog_has_alias(struct catalog *catalog, const struct pmu *pmu, const char *name)
{
	return encoder_find_alias(catalog_encoder(catalog, pmu), name);
}

struct vendor_data *catalog_vendor_data(struct catalog *catalog)
{
	return catalog->vendor;
}

const char *catalog_pfm_table(struct catalog *catalog, const struct pmu *core)
{
	return pfm_table(catalog->pfm, core);
}
