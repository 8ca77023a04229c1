/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * model_folder.h: one folder of the kernel's tables, such as x86/meteorlake. It holds the kernel's
 * JSON files, or the three indexes that hstat-get-events makes of them.
 */
#pragma once

#include "pmu/event/entry_table.h"

enum folder_part {
	PART_CORE,
	PART_UNCORE,
	PART_METRICS,
	NR_PARTS
};

/* Set the paths and leave the rest zero. */
struct model_folder {
	const char *root; /* the mapfile's folder, with the entries that ArchStdEvent names */
	char *path;
	struct entry_table parts[NR_PARTS];
	bool is_read[NR_PARTS];
};

void drop_model_folder(struct model_folder *folder);

/* Reads it if need be. An error names the file. */
must_check struct error *model_folder_part(struct model_folder *folder, enum folder_part part,
					   struct entry_table **ret);
/* Write the indexes of the folder's JSON files into @destination, which exists. */
must_check struct error *model_folder_index(struct model_folder *folder, const char *destination);

/* Add the entries of one parsed file. @standard has those that ArchStdEvent may name. */
must_check struct error *model_folder_add(struct model_folder *folder, const char *file,
					  struct json_object *root,
					  const struct model_folder *standard);

/* Append the folders below @root that are named "sys": their tables go by PMU, and not by CPU. */
void find_system_folders(const char *root, struct strings *folders);
