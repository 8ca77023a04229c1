/* SPDX-License-Identifier: BSD-2-Clause */
/* words.h: from a command line to its words and back, with a shell's quoting and no expansion. */
#pragma once

#include "util/str.h"

/* Append the words of @line and then a NULL, as execv() wants. What needs a shell is an error. */
must_check struct error *words_split(const char *line, struct strings *argv);

/* How many of the first words of @argv are VAR=value. */
size_t words_count_assignments(char *const *argv);

/* A line that splits into @argv. The caller frees it. */
char *words_join(char *const *argv);
