/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * pfm_load.h: loads libpfm4 so that it encodes events for core types that it did not detect. It
 * does that only if a variable is in the environment when it starts. libhstat must not touch the
 * environment of its host, so it has a pfm_load.c of its own.
 */
#pragma once

#define PFM_VARIABLE "LIBPFM_ENCODE_INACTIVE"

/* As dlopen(). */
void *pfm_load_library(void);
/* Call the library's pfm_initialize(), and return its status. */
int pfm_load_start(int (*initialize)(void));
/* Take a string that the library allocated, or NULL, and return one that free() takes. */
char *pfm_load_adopt(char *text);
