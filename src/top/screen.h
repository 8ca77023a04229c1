/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * screen.h: the terminal, through ncurses, which keeps its state in globals. Once it is open, the
 * terminal is restored however the program ends, but for SIGKILL.
 */
#pragma once

#include <stddef.h>
#include <wchar.h>

#include "output/buffer.h"

/* Whether standard input and output are a terminal that can be drawn on. */
bool screen_is_possible(void);

must_check struct error *screen_open(void);
void screen_close(void);

/* For SIGWINCH and SIGTSTP, which the caller takes from a signalfd. Draw again after either. */
void screen_resize(void);
void screen_suspend(void);

/* Keys that are not characters. */
enum {
	PRESSED_NOTHING = -1,
	PRESSED_LEFT = -2,
	PRESSED_RIGHT = -3,
	PRESSED_ERASE = -4,
	PRESSED_OTHER = -5,
};

/* The next character that was typed, or one of the above. It does not wait. */
int screen_key(void);

struct screen_size {
	int lines, columns;
};

/* Begin to draw on a blank screen, and show the result. */
struct screen_size screen_begin(void);
void screen_show(void);

struct pen {
	enum colour colour;
	bool reversed;
};

/* The columns that @text takes. Whatever the terminal could mistake for a command is spelt out. */
int screen_width(const char *text);
/* Write as much of @text as fits into @width columns, and fill the rest of them with spaces. */
void screen_put(int line, int column, int width, struct pen pen, const char *text);
