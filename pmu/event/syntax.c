// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/syntax.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/param.h>

#define SPACES " \t\r\n"
/* perf skips these wherever they stand, so the quoting of scripts leaves them about unnoticed. */
#define STRAY SPACES "\"'`\\;+()<>$%&#~^|"
#define MODIFIERS_HINT "the modifiers are u k h G H I p P S D e W b X"
#define MOST_PRECISE 3

const char *syntax_unquoted(const char *text, char mark)
{
	bool quoted = false;

	for (; *text && (quoted || *text != mark); text++)
		quoted ^= *text == '\'';
	return text;
}

/* Where the part of an event before any terms ends. */
static const char *head_end(const char *event)
{
	const char *end = event + strcspn(event, "/,{}");

	if (!strncasecmp(event, "mem:", 4) && *end == '/' && isdigit((unsigned char)end[1]))
		return end + 1 + strcspn(end + 1, "/,{}");
	return end;
}

const char *syntax_opening_slash(const char *event)
{
	const char *end = head_end(event);

	return *end == '/' ? end : NULL;
}

static const char *event_end(const char *event)
{
	const char *end = head_end(event);

	if (*end != '/')
		return end;
	end = syntax_unquoted(end + 1, '/');
	return end + strcspn(end, ",{}");
}

static struct error *malformed(const char *why, const char *where)
{
	scoped_mem char *shown = str_excerpt(where);

	return error_new(EINVAL, "a list looks like cycles,{instructions,branches}:u", "%s in '%s'",
			 why, shown);
}

/* Where the event at or after @text begins. Some scripts write /PMU/EVENT/. */
static const char *event_start(const char *text)
{
	return text + strspn(text, STRAY "/");
}

/* A copy without stray characters at its ends, or beside a colon. */
static char *tidy(const char *start, const char *end)
{
	char *text = mem_new(end - start + 1, char), *out = text;

	for (const char *at = start; at < end;) {
		size_t run = MIN(strspn(at, STRAY), (size_t)(end - at));
		bool is_stray =
			run && (out == text || at + run == end || out[-1] == ':' || at[run] == ':');

		if (!is_stray)
			out = mempcpy(out, at, run ?: 1);
		at += run ?: 1;
	}
	return text;
}

/* The terms are left as they are, since one may be a name of the user's. */
static char *tidy_event(const char *start, const char *end)
{
	const char *open = head_end(start);
	const char *close = *open == '/' ? syntax_unquoted(open + 1, '/') : end;
	const char *tail = close + (close < end);
	scoped_mem char *head = tidy(start, open), *modifiers = tidy(tail, end);
	char *colon = strchr(head, ':'), *space = strrchr(head, ' ');

	/* To perf the colon before the modifiers is optional, and so are they. */
	if (colon && colon > head && !colon[1])
		*colon = '\0';
	if (space && syntax_is_modifiers(space + 1)) {
		*space = ':';
		str_replace(&head, tidy(head, head + strlen(head)));
	}
	return str_fmt("%s%.*s%s", head, (int)(tail - open), open, modifiers);
}

static struct error *add_item(const char *start, const char *end, size_t group, struct items *items)
{
	scoped_mem char *text = tidy_event(start, end);
	scoped_mem char *shown = NULL;

	if (!*text)
		return NULL;
	if (strlen(text) > EVENT_NAME_LIMIT) {
		shown = str_excerpt(text);
		return error_new(ENAMETOOLONG, "separate events with commas",
				 "event '%s' is too long: %zu bytes, and the limit is %d", shown,
				 strlen(text), EVENT_NAME_LIMIT);
	}
	if (items->n == EVENT_LIMIT)
		return error_new(E2BIG, NULL, "too many events: the limit is %d", EVENT_LIMIT);
	vec_push(items, (struct item){ .text = take_ptr(&text), .group = group });
	return NULL;
}

/* Read the group whose "{" is at *@cursor, and move past its modifiers. */
static struct error *add_group(const char **cursor, size_t group, struct items *items)
{
	const char *open = *cursor, *at = open, *end;
	scoped_mem char *tail = NULL;
	struct modifiers checked = {};
	size_t first = items->n;

	do {
		const char *start = event_start(at + 1);

		at = event_end(start);
		if (*at == '{')
			return malformed("groups cannot be nested", open);
		TRY(add_item(start, at, group, items));
	} while (*at == ',');
	if (!*at)
		return malformed("'{' is never closed", open);
	if (items->n == first)
		return malformed("a group is empty", open);
	end = strchrnul(at, ',');
	tail = tidy(at + 1, end);
	if (*tail && (*tail != ':' || !tail[1]))
		return malformed("only :MODIFIERS or a comma may follow '}'", open);
	TRY(syntax_add_modifiers(tail + !!*tail, &checked));
	for (size_t i = first; i < items->n; i++)
		items->at[i].group_modifiers = str_dup(tail + !!*tail);
	*cursor = end;
	return NULL;
}

/* A group may have a name, which means nothing. But "a:u{b}" and "a {b}" lack a comma. */
static bool is_group_name(const char *start, const char *end)
{
	while (start < end && (isalnum((unsigned char)*start) || strchr("_-.", *start)))
		start++;
	return start == end;
}

struct error *syntax_split_list(const char *list, struct items *items)
{
	size_t groups = 0;

	for (const char *at = list; *at; at += *at == ',') {
		const char *start = event_start(at);

		at = event_end(start);
		if (*at == '}')
			return malformed("'}' closes no group", start);
		if (*at != '{')
			TRY(add_item(start, at, 0, items));
		else if (is_group_name(start, at))
			TRY(add_group(&at, ++groups, items));
		else
			return malformed("a comma is missing before '{'", start);
	}
	if (!items->n)
		return error_new(EINVAL, "hstat --list shows the events",
				 "the event list is empty");
	return NULL;
}

void drop_items(struct items *items)
{
	vec_for_each(item, items) {
		free(item->text);
		free(item->group_modifiers);
	}
	vec_deinit(items);
}

/* U and K mean nothing else, so an event typed in capitals may have them. */
static char usual_letter(char letter)
{
	return letter == 'U' || letter == 'K' ? tolower(letter) : letter;
}

static bool *modifier_flag(struct modifiers *mods, char letter)
{
	const struct {
		char letter;
		bool *flag;
	} flags[] = {
		{ 'u', &mods->user },	     { 'k', &mods->kernel }, { 'h', &mods->hypervisor },
		{ 'G', &mods->guest },	     { 'H', &mods->host },   { 'I', &mods->non_idle },
		{ 'P', &mods->precise_max }, { 'D', &mods->pinned }, { 'e', &mods->exclusive },
		{ 'W', &mods->weak },	     { 'b', &mods->bpf },
	};

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (flags[i].letter == letter)
			return flags[i].flag;
	return NULL;
}

/*
 * p counts up. S asks for something that only sampling has. X stops perf from moving an event into
 * another group, and hstat moves none that the kernel could count where it was written.
 */
static bool is_modifier(char letter)
{
	return letter == 'p' || letter == 'S' || letter == 'X' ||
	       modifier_flag(&(struct modifiers){}, usual_letter(letter));
}

bool syntax_is_modifiers(const char *text)
{
	for (const char *at = text; *at; at++)
		if (!is_modifier(*at) && *at != 'R')
			return false;
	return *text;
}

struct error *syntax_add_modifiers(const char *letters, struct modifiers *mods)
{
	scoped_mem char *shown = str_excerpt(letters);

	for (const char *at = letters; *at; at++) {
		bool *flag = modifier_flag(mods, usual_letter(*at));

		if (*at == 'R')
			return error_new(EINVAL, "use perf stat for it",
					 "modifier 'R' needs sampling, and hstat only counts");
		if (!is_modifier(*at))
			return error_new(EINVAL, MODIFIERS_HINT, "unknown modifier in '%s'", shown);
		if (*at != 'p' && strchr(at + 1, *at))
			return error_new(EINVAL, "only p may be repeated",
					 "modifier '%c' is repeated in '%s'", *at, shown);
		if (*at == 'p' && ++mods->precise > MOST_PRECISE)
			return error_new(EINVAL, NULL, "the most precise level is ppp");
		if (flag)
			*flag = true;
	}
	return NULL;
}

char *syntax_merge_modifiers(const char *own, const char *group)
{
	char *merged = mem_new(strlen(own) + strlen(group) + 1, char);
	char *out = stpcpy(merged, own);

	for (; *group; group++)
		if (*group == 'p' || (strchr("uUkKhGHIP", *group) && !strchr(own, *group)))
			*out++ = *group;
	return merged;
}

static struct error *add_term(const char *start, const char *end, struct terms *terms)
{
	scoped_mem char *key = str_trim(str_ndup(start, end - start));
	scoped_mem char *value = NULL;
	char *equals = strchr(key, '=');

	if (equals) {
		*equals = '\0';
		value = str_trim(str_dup(equals + 1));
	}
	str_replace(&key, tidy(key, key + strlen(key)));
	if (!*key && !value)
		return NULL;
	if (value) {
		if (strcasecmp(key, "name") != 0)
			str_replace(&value, tidy(value, value + strlen(value)));
		if (*value == '\'' && value[1] && str_ends_with(value, "'"))
			str_replace(&value, str_ndup(value + 1, strlen(value) - 2));
		if (!*key)
			return error_new(EINVAL, NULL, "a term has nothing before its '='");
		if (!*value)
			return error_new(EINVAL, NULL, "term '%s' has nothing after its '='", key);
	}
	vec_push(terms, (struct event_term){ take_ptr(&key), take_ptr(&value) });
	return NULL;
}

struct error *syntax_split_terms(const char *text, struct terms *terms)
{
	while (*text) {
		const char *end = syntax_unquoted(text, ',');

		TRY(add_term(text, end, terms));
		text = end + !!*end;
	}
	return NULL;
}

void drop_terms(struct terms *terms)
{
	vec_for_each(term, terms) {
		free(term->key);
		free(term->value);
	}
	vec_deinit(terms);
}

bool syntax_is_glob(const char *text)
{
	return strpbrk(text, "*?[");
}

bool syntax_glob_matches(const char *glob, const char *name)
{
	return !glob || !fnmatch(glob, name, FNM_CASEFOLD);
}

/* The length of a PMU's name without its instance: _0, 0, or an address like _3ef0. */
static size_t stem_length(const char *name)
{
	const char *underscore = strrchr(name, '_');
	size_t len = strlen(name);

	if (underscore && strpbrk(underscore, "0123456789") &&
	    !underscore[1 + strspn(underscore + 1, "0123456789abcdef")])
		return underscore - name;
	while (len && isdigit((unsigned char)name[len - 1]))
		len--;
	return len;
}

static bool matches_instance(const char *pattern, const char *name)
{
	scoped_mem char *stem = str_ndup(name, stem_length(name));

	return syntax_glob_matches(pattern, name) || syntax_glob_matches(pattern, stem);
}

bool syntax_pmu_matches(const char *pattern, const char *name)
{
	const char *short_name = str_after(name, "uncore_");

	return matches_instance(pattern, name) ||
	       (short_name && matches_instance(pattern, short_name));
}
