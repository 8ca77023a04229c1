// SPDX-License-Identifier: BSD-2-Clause
#include "compare/words.h"

#include <errno.h>

#define BLANKS " \t\n"
#define NEEDS_SHELL "|&;<>()$`"

/* wordexp() is no help: it cannot split without also expanding. */
struct splitter {
	const char *in;
	char *out;
};

/* After a backslash. With a newline it joins two lines; else it protects the next character. */
static void copy_escaped(struct splitter *s)
{
	if (*s->in != '\n')
		*s->out++ = *s->in;
	s->in++;
}

/* After an opening quote. False if it is never closed. */
static bool copy_quoted(struct splitter *s, char quote)
{
	while (*s->in && *s->in != quote) {
		char c = *s->in++;

		if (c == '\\' && quote == '"' && *s->in && strchr("$`\"\\\n", *s->in))
			copy_escaped(s);
		else
			*s->out++ = c;
	}
	return *s->in && *s->in++;
}

static struct error *copy_word(struct splitter *s)
{
	while (*s->in && !strchr(BLANKS, *s->in)) {
		char c = *s->in++;

		if (strchr(NEEDS_SHELL, c))
			return error_new(EINVAL, "quote it, or name a shell: 'sh -c \"...\"'",
					 "%c needs a shell, and commands run without one", c);
		if (c == '\\' && *s->in)
			copy_escaped(s);
		else if (c != '\'' && c != '"')
			*s->out++ = c;
		else if (!copy_quoted(s, c))
			return error_new(EINVAL, "close the quote, or put a backslash before it",
					 "a %c is not closed", c);
	}
	*s->out = '\0';
	return NULL;
}

/* Past blanks, joined lines and comments. */
static const char *next_word(const char *text)
{
	for (;;) {
		text += strspn(text, BLANKS);
		if (*text == '#')
			text = strchrnul(text, '\n');
		else if (str_after(text, "\\\n"))
			text++;
		else
			return text;
	}
}

struct error *words_split(const char *line, struct strings *argv)
{
	scoped_mem char *word = mem_new(strlen(line) + 1, char);
	struct splitter s = { .in = next_word(line) };

	if (!*s.in)
		return error_new(EINVAL, "give a program and its arguments", "it is empty");
	for (; *s.in; s.in = next_word(s.in)) {
		s.out = word;
		TRY(copy_word(&s));
		vec_push(argv, str_dup(word));
	}
	vec_push(argv, NULL);
	return NULL;
}

size_t words_count_assignments(char *const *argv)
{
	size_t n = 0;

	while (argv[n] && *argv[n] != '=' && argv[n][str_name_length(argv[n])] == '=')
		n++;
	return n;
}

static char *quote(const char *word)
{
	scoped(strings) struct strings pieces = { 0 };
	scoped_mem char *inside = NULL;

	if (*word && !strpbrk(word, BLANKS NEEDS_SHELL "'\"\\#*?[~"))
		return str_dup(word);
	strings_split(&pieces, word, '\'');
	inside = strings_join(&pieces, "'\\''");
	return str_fmt("'%s'", inside);
}

char *words_join(char *const *argv)
{
	scoped(strings) struct strings quoted = { 0 };

	for (; *argv; argv++)
		vec_push(&quoted, quote(*argv));
	return strings_join(&quoted, " ");
}
