/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * region_area.h: the memory that hstat --regions shares with libhstat in each process of a command.
 * hstat puts a recipe there, and each thread keeps a record for each of its regions. So what was
 * counted outlives a crash.
 *
 * A program may carry the library of any release. The first three fields therefore never change,
 * and any other change, here or in recipe.h, raises REGIONS_VERSION.
 */
#pragma once

#include <stdatomic.h>

#include "count/self/recipe.h"

#define REGIONS_VARIABLE "HSTAT_REGIONS" /* It holds a path to the memory. */
#define REGIONS_MAGIC 0x736e6f6967657268ULL
#define REGIONS_VERSION 1
#define REGIONS_SIZE (64U << 20) /* Only the pages that are used take memory. */
#define REGION_NAME_SIZE 256

#define CACHE_LINE 64

/* What a process can say that belongs to no record. */
enum region_news {
	NEWS_ATTACHED = 1 << 0,
	NEWS_OTHER_VERSION = 1 << 1, /* These two bits never change either. */
	NEWS_NO_ROOM = 1 << 2,
	NEWS_NO_MEMORY = 1 << 3,
	NEWS_BAD_NAME = 1 << 4,
};

struct region_area {
	uint64_t magic;
	uint32_t version;
	_Atomic uint32_t news;

	_Atomic uint32_t nr_records; /* claimed, but perhaps not yet ready */
	struct recipe recipe;
	_Alignas(CACHE_LINE) char records[];
};

/* One region in one thread, which alone writes to it. */
struct region_record {
	char name[REGION_NAME_SIZE];
	char comm[16];
	int32_t tid;
	int32_t errnum; /* This and failed_event are as in struct meter. */
	uint32_t failed_event;
	_Atomic uint32_t is_ready; /* The fields above are set, and will not change. */
	_Atomic uint32_t thread_ended;
	_Atomic uint32_t is_open;    /* The thread is inside the region. */
	_Atomic uint32_t stray_ends; /* the ends that had no begin */
	_Atomic uint32_t sequence;   /* It is odd while the sums are being changed. */
	/* A tally of the calls that have ended, then how many of them began in each zone. */
	uint64_t sums[];
};

static inline size_t region_sums_size(const struct recipe *recipe)
{
	return recipe->tally_size + recipe->nr_zones;
}

/* No two threads write to one cache line. */
static inline size_t region_record_size(const struct recipe *recipe)
{
	size_t size = sizeof(struct region_record) + region_sums_size(recipe) * sizeof(uint64_t);

	return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static inline size_t region_record_limit(const struct recipe *recipe)
{
	return (REGIONS_SIZE - sizeof(struct region_area)) / region_record_size(recipe);
}

/* hstat passes its own copy of the recipe, since the command can overwrite the area's. */
static inline struct region_record *region_record_at(struct region_area *area,
						     const struct recipe *recipe, size_t index)
{
	return (struct region_record *)(area->records + index * region_record_size(recipe));
}
