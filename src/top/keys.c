// SPDX-License-Identifier: BSD-2-Clause
#include "top/keys.h"

#include <limits.h>

#include "top/screen.h"

#define ESCAPE 0x1b
#define FILTER_LIMIT 256

static void group(struct controls *controls, const struct frame *frame, int key)
{
	controls->view->by = key == 'p' ? BY_PROCESS : key == 't' ? BY_THREAD : BY_CGROUP;
}

static void set_order(struct view *view, const struct frame *frame, struct sort_order order)
{
	scoped_mem char *key = column_key(&frame->lines.cells.at[order.column]);

	str_replace(&view->sort, str_fmt("%c%s", order.ascending ? '+' : '-', key));
}

static void move_sort(struct controls *controls, const struct frame *frame, int key)
{
	size_t n = table_nr_columns(&frame->lines);
	size_t step = key == '<' || key == PRESSED_LEFT ? n - 1 : 1;

	set_order(controls->view, frame,
		  natural_order(&frame->lines, (frame->order.column + step) % n));
}

static void reverse(struct controls *controls, const struct frame *frame, int key)
{
	set_order(controls->view, frame,
		  (struct sort_order){ frame->order.column, !frame->order.ascending });
}

static void begin_filter(struct controls *controls, const struct frame *frame, int key)
{
	controls->edits_filter = key == '/';
	str_replace(&controls->view->filter, controls->edits_filter ? str_dup("") : NULL);
}

static void toggle_pause(struct controls *controls, const struct frame *frame, int key)
{
	controls->paused = !controls->paused;
}

static void show_help(struct controls *controls, const struct frame *frame, int key)
{
	controls->shows_help = true;
}

static void quit(struct controls *controls, const struct frame *frame, int key)
{
	controls->quits = true;
}

const struct binding bindings[] = {
	{ "p", "Show a line for each process.", { 'p' }, group },
	{ "t", "Show a line for each thread.", { 't' }, group },
	{ "c", "Show a line for each cgroup.", { 'c' }, group },
	{ "< Left", "Sort by the column to the left.", { '<', PRESSED_LEFT }, move_sort },
	{ "> Right", "Sort by the column to the right.", { '>', PRESSED_RIGHT }, move_sort },
	{ "r", "Reverse the order.", { 'r' }, reverse },
	{ "/", "Show only the names that hold some text.", { '/' }, begin_filter },
	{ "Esc", "Show all names again.", { ESCAPE }, begin_filter },
	{ "Space", "Pause, or go on.", { ' ' }, toggle_pause },
	{ "h ?", "Show this help.", { 'h', '?' }, show_help },
	{ "q", "Quit.", { 'q' }, quit },
	{},
};

static void erase_character(char *text)
{
	char *end = text + strlen(text);

	while (end > text && (*--end & 0xc0) == 0x80)
		continue;
	*end = '\0';
}

static void edit_filter(struct controls *controls, int key)
{
	char **filter = &controls->view->filter;
	char typed[MB_LEN_MAX + 1] = "";

	if (key == PRESSED_ERASE)
		erase_character(*filter);
	else if (key >= ' ' && strlen(*filter) < FILTER_LIMIT &&
		 wcrtomb(typed, key, &(mbstate_t){}) != (size_t)-1)
		str_replace(filter, str_fmt("%s%s", *filter, typed));
	controls->edits_filter = key != '\n' && key != ESCAPE;
	if (key == ESCAPE || (key == '\n' && !**filter))
		str_replace(filter, NULL);
}

void controls_press(struct controls *controls, const struct frame *frame, int key)
{
	str_replace(&controls->complaint, NULL);
	if (controls->shows_help) {
		controls->shows_help = false;
	} else if (controls->edits_filter) {
		edit_filter(controls, key);
	} else {
		for (const struct binding *binding = bindings; binding->act; binding++)
			if (key && (key == binding->codes[0] || key == binding->codes[1]))
				binding->act(controls, frame, key);
	}
}
