// SPDX-License-Identifier: BSD-2-Clause
#include "top/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#define ESCAPE_DELAY_MS 25
#define ASCII_DELETE 0x7f

static const short palette[] = {
	[COLOUR_RED] = COLOR_RED,	[COLOUR_GREEN] = COLOR_GREEN,
	[COLOUR_YELLOW] = COLOR_YELLOW, [COLOUR_MAGENTA] = COLOR_MAGENTA,
	[COLOUR_CYAN] = COLOR_CYAN,
};

bool screen_is_possible(void)
{
	const char *term = getenv("TERM");

	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && term && *term &&
	       !str_equal(term, "dumb");
}

void screen_close(void)
{
	if (stdscr && !isendwin())
		endwin();
}

/* ncurses calls endwin() from its own handlers too. The signal is raised again on our return. */
static void restore_and_die(int signal)
{
	screen_close();
	raise(signal);
}

static void catch_fatal_signals(void)
{
	static const int fatal[] = { SIGABRT, SIGALRM, SIGBUS,	SIGFPE,	 SIGILL,  SIGQUIT,
				     SIGSEGV, SIGSYS,  SIGTRAP, SIGUSR1, SIGUSR2, SIGXCPU };
	const struct sigaction action = { .sa_handler = restore_and_die, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		sigaction(fatal[i], &action, NULL);
}

static void start_colours(void)
{
	const char *no_color = getenv("NO_COLOR");

	if ((no_color && *no_color) || !has_colors())
		return;
	start_color();
	use_default_colors();
	for (short pair = COLOUR_RED; pair < (short)ARRAY_SIZE(palette); pair++)
		init_pair(pair, palette[pair], -1);
}

struct error *screen_open(void)
{
	/* ncurses takes the terminal's encoding from here. Numbers keep the C locale. */
	setlocale(LC_CTYPE, "");
	if (!newterm(NULL, stdout, stdin)) {
		scoped_mem char *shown = str_excerpt(getenv("TERM"));

		return error_new(ENOTTY, "set TERM to a known one, or use --once",
				 "ncurses does not know the terminal '%s'", shown);
	}
	atexit(screen_close);
	catch_fatal_signals();
	cbreak();
	noecho();
	nodelay(stdscr, TRUE);
	keypad(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	start_colours();
	return NULL;
}

void screen_resize(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
		resize_term(size.ws_row, size.ws_col);
	clearok(curscr, TRUE);
}

void screen_suspend(void)
{
	endwin();
	raise(SIGSTOP);
	screen_resize();
}

int screen_key(void)
{
	wint_t key;

	switch (get_wch(&key)) {
	case OK:
		return key == ASCII_DELETE || key == '\b' ? PRESSED_ERASE : (int)key;
	case KEY_CODE_YES:
		return key == KEY_LEFT	    ? PRESSED_LEFT :
		       key == KEY_RIGHT	    ? PRESSED_RIGHT :
		       key == KEY_BACKSPACE ? PRESSED_ERASE :
					      PRESSED_OTHER;
	default:
		return PRESSED_NOTHING;
	}
}

struct screen_size screen_begin(void)
{
	erase();
	return (struct screen_size){ LINES, COLS };
}

void screen_show(void)
{
	refresh();
}

/* Take one character from printable text. One that the terminal lacks becomes a question mark. */
static wchar_t take_character(const char **text, int *width)
{
	uint32_t code = 0;

	*text += utf8_decode(*text, &code) ?: 1;
	*width = code ? wcwidth((wchar_t)code) : -1;
	if (*width >= 0)
		return (wchar_t)code;
	*width = 1;
	return L'?';
}

int screen_width(const char *text)
{
	scoped_mem char *printable = str_printable(text);
	int total = 0, width;

	for (const char *rest = printable; *rest; total += width)
		take_character(&rest, &width);
	return total;
}

static attr_t attributes_of(struct pen pen)
{
	attr_t attributes = pen.reversed ? A_REVERSE : A_NORMAL;

	if (pen.colour == COLOUR_BOLD || pen.colour == COLOUR_DIM)
		return attributes | (pen.colour == COLOUR_BOLD ? A_BOLD : A_DIM);
	return attributes | (COLOR_PAIRS ? COLOR_PAIR(pen.colour) : 0);
}

void screen_put(int line, int column, int width, struct pen pen, const char *text)
{
	scoped_mem char *printable = str_printable(text);
	int room = MIN(width, COLS - column), used = 0;

	if (move(line, column) == ERR)
		return;
	attrset(attributes_of(pen));
	for (const char *rest = printable; *rest;) {
		int taken;
		wchar_t character = take_character(&rest, &taken);

		if (used + taken > room)
			break;
		used += taken;
		/* An accent with no letter before it would land in the neighbouring column. */
		if (used)
			addnwstr(&character, 1);
	}
	for (; used < room; used++)
		addch(' ');
}
