/* SPDX-License-Identifier: BSD-2-Clause */
/* syntax.h: the grammar of event lists, modifiers and terms. Knows no event's name. */
#pragma once

#include "pmu/event/event.h"

/* One event of a list. */
struct item {
	char *text;
	size_t group;	       /* from 1; 0 outside braces */
	char *group_modifiers; /* NULL outside braces */
};

struct items {
	VEC_FIELDS(struct item);
};

/* "a, {b,pmu/x=1,y=2/}:u," has three items. Refuses a list with none, or past the limits. */
must_check struct error *syntax_split_list(const char *list, struct items *items);
void drop_items(struct items *items);

/* Whether @text is one or more modifier letters. */
bool syntax_is_modifiers(const char *text);
/* Add the modifiers in @letters to @mods. */
must_check struct error *syntax_add_modifiers(const char *letters, struct modifiers *mods);
/* @own, and after it those letters of @group that change what is counted. The caller frees it. */
char *syntax_merge_modifiers(const char *own, const char *group);

struct event_term {
	char *key;
	char *value; /* without quotes; NULL if there was no "=" */
};

struct terms {
	VEC_FIELDS(struct event_term);
};

/* "event=0x3c, edge, name='a,b'" has three terms. */
must_check struct error *syntax_split_terms(const char *text, struct terms *terms);
void drop_terms(struct terms *terms);

/* The slash that opens an event's terms, or NULL: the one before a breakpoint's length is not. */
const char *syntax_opening_slash(const char *event);
/* The first @mark in @text that is outside quotes, or the end of @text. */
const char *syntax_unquoted(const char *text, char mark);

/* Whether a PMU's name fits what was typed: imc, uncore_imc, imc_0 and *_0 fit uncore_imc_0. */
bool syntax_pmu_matches(const char *pattern, const char *name);
/* As the shell matches, but in any letter case. NULL matches all. */
bool syntax_glob_matches(const char *glob, const char *name);
bool syntax_is_glob(const char *text);
