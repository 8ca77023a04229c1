/* SPDX-License-Identifier: BSD-2-Clause */
/* births.h: hears of the wanted cgroups that are made during a run, however short their lives. */
#pragma once

#include "count/target/cgroups.h"

struct births;

/* NULL if inotify has no room for it. @cgroups must outlive it. */
struct births *births_new(struct cgroups *cgroups);
void births_free(struct births *births);

/* Readable when there may be a birth to take. */
int births_fd(const struct births *births);
/* Append the paths of those since the last call, perhaps twice. False if some may be missing. */
bool births_take(struct births *births, struct strings *paths);
