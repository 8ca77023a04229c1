/* SPDX-License-Identifier: BSD-2-Clause */
/* options.h: argp with errors as values. Knows no option but --help and --version. */
#pragma once

#include <argp.h>

#include "util/str.h"

/* An argp child. Keys need only differ within one set. */
struct option_set {
	const struct argp_option *options;
	/* Called for each option in turn. The error gains the option's name. */
	must_check struct error *(*apply)(void *input, int key, const char *arg);
	void *input;
	/* Optional: whether @word, after a value of the option @key, is one more value. */
	bool (*takes_more)(int key, const char *word);
};

/* The first key for options that have no letter. */
#define KEY_LONG 0x100
/* Set in the key of a switch that was given as --no-NAME. */
#define KEY_NEGATED 0x10000

/* Rows of an argp_option table. A @doc of up to 50 characters fits on its line of --help. */
/* clang-format off */
#define HEADING(text, place)        { NULL, 0, NULL, 0, text, place }
#define VALUE(name, key, arg, doc)  { name, key, arg, 0, doc, 0 }
#define OPTIONAL(name, key, arg, doc) { name, key, arg, OPTION_ARG_OPTIONAL, doc, 0 }
#define FLAG(name, key, doc)        { name, key, NULL, 0, doc, 0 }
#define UNLISTED(name, key, arg)    { name, key, arg, OPTION_HIDDEN, NULL, 0 }
#define SWITCH(name, key, doc)      FLAG(name, key, doc), UNLISTED("no-" name, (key) | KEY_NEGATED, NULL)
#define NO_SWITCH(name, key, doc)   FLAG("no-" name, key, doc), UNLISTED(name, (key) | KEY_NEGATED, NULL)
/* clang-format on */

struct usage {
	const char *program;
	const char *version; /* the line for --version; NULL for the program's name and release */
	const char *args;    /* after [OPTION...] in the synopsis; NULL if it takes none */
	const char *doc;     /* what it does, then \v and the closing text of --help */
	const struct option_set *sets;
	size_t nr_sets;
	/* Optional: whether the words are no command, so that options may follow them. */
	bool (*words_stand_alone)(const void *context);
	const void *context;
};

struct parsed {
	char **args;   /* all from the first word that is no option; NULL if there is none */
	bool answered; /* --help or --version has been printed, and there is no more to do */
};

must_check struct error *options_parse(const struct usage *usage, int argc, char **argv,
				       struct parsed *ret);

/* A whole number in a range, or an error that gives the range. */
must_check struct error *option_int(const char *arg, int min, int max, int *ret);
/* A time in milliseconds, or in the unit that follows the number: 250, 1.5s, 2m. */
bool option_to_ms(const char *arg, double *ret);
/* The same as a whole number from @min on, or an error that says what is taken. */
must_check struct error *option_ms(const char *arg, int min, int *ret);

/* A rule between options. */
struct option_rule {
	bool broken;
	const char *cause, *hint;
};

/* The error of the first rule that is broken. */
must_check struct error *options_check(const struct option_rule *rules, size_t n);
