/* SPDX-License-Identifier: BSD-2-Clause */
/* reloads.h: notices BPF programs that are loaded during a run, under a name that -b gave. */
#pragma once

#include "util/str.h"

struct reloads;

/* @names must outlive it. */
must_check struct error *reloads_open(const struct strings *names, struct reloads **ret);
void reloads_close(struct reloads *reloads);

/* Readable when a program may have been loaded. */
int reloads_fd(const struct reloads *reloads);
/* Add each name that was loaded since the last call to @names, unless it is there. */
void reloads_take(struct reloads *reloads, struct strings *names);
