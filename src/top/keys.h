/* SPDX-License-Identifier: BSD-2-Clause */
/* keys.h: what each key does. It changes the user's choices, and the caller acts on them. */
#pragma once

#include "top/frame.h"

struct controls {
	struct view *view;
	bool paused, shows_help, edits_filter, quits;
	char *complaint; /* why the last key failed, or NULL */
};

struct binding {
	const char *keys, *meaning; /* for the help */
	int codes[2];
	void (*act)(struct controls *controls, const struct frame *frame, int key);
};

/* It ends with one that is all zero. */
extern const struct binding bindings[];

/* @key is from screen_key(), and @frame is the one that is shown. */
void controls_press(struct controls *controls, const struct frame *frame, int key);
