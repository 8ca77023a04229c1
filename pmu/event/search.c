// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/search.h"

#include <ctype.h>

#include "pmu/event/syntax.h"

#define SEPARATORS "._-:/ "
#define DIGITS "0123456789"
#define SHORTEST_TYPO 4 /* In a shorter part, as in rd and wr, each letter has a meaning. */

static bool begins_a_word(const char *word, const char *text)
{
	size_t len = strlen(word);

	for (const char *at = text; at && (at = strcasestr(at, word)); at++) {
		bool begins = at == text || !isalnum((unsigned char)at[-1]) ||
			      !isalnum((unsigned char)*at);

		/* A letter or two begin too many words, but l1 should find l1d. */
		if (begins && (len > 2 || isdigit((unsigned char)word[len - 1]) ||
			       !isalnum((unsigned char)at[len])))
			return true;
	}
	return false;
}

bool search_matches(const char *pattern, const char *name, const char *description)
{
	scoped(strings) struct strings words = {};

	if (!pattern || syntax_is_glob(pattern))
		return syntax_glob_matches(pattern, name);
	strings_split(&words, pattern, ' ');
	vec_for_each(word, &words)
		if (**word && !begins_a_word(*word, name) && !begins_a_word(*word, description))
			return false;
	return true;
}

static void split_parts(const char *name, struct strings *parts)
{
	for (size_t len; *(name += strspn(name, SEPARATORS)); name += len) {
		char *part;

		len = strcspn(name, SEPARATORS);
		part = str_ndup(name, len);
		for (char *at = part; *at; at++)
			*at = tolower((unsigned char)*at);
		vec_push(parts, part);
	}
}

static char *without_separators(const char *name)
{
	scoped(strings) struct strings parts = {};

	split_parts(name, &parts);
	return strings_join(&parts, "");
}

/* NO_INDEX if they are far apart. Separators make no difference. */
static size_t distance_between(const char *word, const char *name)
{
	scoped_mem char *bare_word = without_separators(word),
			*bare_name = without_separators(name);
	struct nearest nearest = { .word = bare_word };
	bool is_close;

	nearest_offer(&nearest, bare_name);
	is_close = nearest.name;
	free(nearest.name);
	return is_close ? nearest.distance : NO_INDEX;
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
	scoped(strings) struct strings parts = {};

	split_parts(name, &parts);
	vec_for_each(part, &parts)
		lookup_add(&suggestion->known_parts, *part, strlen(*part), 0);
	if (distance_between(suggestion->word, name) != NO_INDEX)
		strings_addf(&suggestion->close, "%s", name);
}

static bool is_plural_of(const char *plural, const char *singular)
{
	const char *ending = str_after(plural, singular);

	return str_equal(ending, "s") || str_equal(ending, "es");
}

static bool same_digits(const char *a, const char *b)
{
	while (*(a += strcspn(a, DIGITS)) == *(b += strcspn(b, DIGITS)) && *a) {
		a++;
		b++;
	}
	return *a == *b;
}

/* Whether a letter is doubled, or two are swapped. */
static bool is_slip(const char *typed, const char *part)
{
	size_t same = 0;

	while (typed[same] && typed[same] == part[same])
		same++;
	typed += same;
	part += same;
	if (!same || !*typed)
		return false;
	if (*typed == typed[-1] && str_equal(typed + 1, part))
		return true;
	return *part && typed[0] == part[1] && typed[1] == part[0] &&
	       str_equal(typed + 2, part + 2);
}

static bool is_spelling_of(const struct suggestion *suggestion, const char *typed, const char *part)
{
	if (str_equal(typed, part) || is_plural_of(typed, part) || is_plural_of(part, typed))
		return true;
	/* A part that some name has, or one with another number, is meant as it stands. */
	if (lookup_get(&suggestion->known_parts, typed, strlen(typed)) != NO_INDEX ||
	    !same_digits(typed, part))
		return false;
	if (is_slip(typed, part))
		return true;
	if (strlen(part) < SHORTEST_TYPO)
		return false;
	/* A first letter tells itlb from dtlb, and is seldom the one mistyped. */
	return (*typed == *part || strlen(part) > SHORTEST_TYPO) &&
	       distance_between(typed, part) <= 1 + strlen(part) / 5;
}

static bool is_same_name(const struct suggestion *suggestion, const char *name)
{
	scoped(strings) struct strings typed = {}, parts = {};

	split_parts(suggestion->word, &typed);
	split_parts(name, &parts);
	if (typed.n != parts.n)
		return !distance_between(suggestion->word, name);
	for (size_t i = 0; i < typed.n; i++)
		if (!is_spelling_of(suggestion, typed.at[i], parts.at[i]))
			return false;
	return true;
}

const char *suggestion_best(const struct suggestion *suggestion)
{
	size_t least = NO_INDEX;
	const char *best = NULL;

	vec_for_each(name, &suggestion->close) {
		size_t distance = distance_between(suggestion->word, *name);

		if (!strcasecmp(*name, suggestion->word))
			return *name;
		if (distance < least && is_same_name(suggestion, *name)) {
			least = distance;
			best = *name;
		}
	}
	return best;
}

void drop_suggestion(struct suggestion *suggestion)
{
	strings_deinit(&suggestion->close);
	lookup_deinit(&suggestion->known_parts);
}
