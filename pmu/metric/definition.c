// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/definition.h"

#include <ctype.h>
#include <errno.h>

void formula_describe(struct formula *formula, const struct definition *def)
{
	formula->name = def->name;
	formula->unit = def->unit ?: "";
	formula->style = def->style;
	formula->topdown_level = def->level;
	formula->parent = def->parent;
	formula->is_share = def->is_share || def->level;
}

const struct intel_alias *definition_alias(const struct definition *def, const char *name)
{
	vec_for_each(alias, &def->aliases)
		if (str_equal(alias->name, name))
			return alias;
	return NULL;
}

struct error *definition_no_alias(const struct definition *def, const struct expr_term *term)
{
	scoped_mem char *name = term_text(term, def->text), *shown = str_excerpt(name);

	return error_new(EBADMSG, NULL, "%s: column %u: no event or constant has the alias %s",
			 def->location, term->span.start + 1, shown);
}

void definition_groups(const struct definition *def, struct strings *groups)
{
	scoped(strings) struct strings listed = {};

	if (def->level)
		strings_addf(groups, "TopdownL%d", def->level);
	if (def->parent)
		strings_addf(groups, "%s_group", def->parent);
	strings_split(&listed, def->groups ?: "", ';');
	vec_for_each(group, &listed)
		if (*str_trim(*group) && !strings_has(groups, *group))
			vec_push(groups, take_ptr(group));
}

bool definition_in_group(const struct definition *def, const char *name)
{
	scoped(strings) struct strings groups = {};
	char level[] = "TopdownL0";

	/* Listing the groups of all a vendor's metrics takes milliseconds, so rule most out. */
	level[strlen(level) - 1] += def->level;
	if (!strcasestr(def->groups ?: "", name) && def->level <= 9 &&
	    strcasecmp(name, level) != 0 &&
	    !(def->parent && !strncasecmp(name, def->parent, strlen(def->parent))))
		return false;
	definition_groups(def, &groups);
	vec_for_each(group, &groups)
		if (!strcasecmp(*group, name))
			return true;
	return false;
}

struct name_key name_key(const char *name)
{
	struct name_key key;

	key.len = strnlen(name, sizeof(key.text));
	for (size_t i = 0; i < key.len; i++)
		key.text[i] = tolower((unsigned char)name[i]);
	return key;
}

void metric_table_add(struct metric_table *table, const struct definition *def)
{
	struct name_key key = name_key(def->name);
	size_t added = table->n;
	size_t at = lookup_add(&table->first, key.text, key.len, added);

	vec_push(table, *def);
	table->at[added].next = NO_INDEX;
	if (at == added)
		return;
	/* A definition for one PMU goes before those for any, whatever their order in the file. */
	if (def->pmu && !table->at[at].pmu) {
		table->at[added].next = at;
		lookup_remove(&table->first, key.text, key.len);
		lookup_add(&table->first, key.text, key.len, added);
		return;
	}
	while (table->at[at].next != NO_INDEX && (!def->pmu || table->at[table->at[at].next].pmu))
		at = table->at[at].next;
	table->at[added].next = table->at[at].next;
	table->at[at].next = added;
}

const char *metric_table_keep(struct metric_table *table, char *text)
{
	vec_push(&table->texts, text);
	return text;
}

static const struct definition *metric_table_at(const struct metric_table *table, size_t index)
{
	return index == NO_INDEX ? NULL : &table->at[index];
}

const struct definition *metric_table_find(const struct metric_table *table, const char *name)
{
	struct name_key key = name_key(name);

	return metric_table_at(table, lookup_get(&table->first, key.text, key.len));
}

const struct definition *metric_table_next(const struct metric_table *table,
					   const struct definition *def)
{
	return metric_table_at(table, def->next);
}

void metric_table_deinit(struct metric_table *table)
{
	vec_for_each(def, table)
		vec_deinit(&def->aliases);
	vec_deinit(table);
	lookup_deinit(&table->first);
	strings_deinit(&table->texts);
}
