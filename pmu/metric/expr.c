// SPDX-License-Identifier: BSD-2-Clause
/*
 *	choice:  binary ["if" binary "else" choice]
 *	binary:  unary {OPERATOR unary}
 *	unary:   ("-" | "+") unary | "(" choice ")" | NUMBER | 'EVENT' | #CONSTANT | NAME | call
 *	call:    NAME "(" choice {"," choice} ")"
 */
#include "pmu/metric/expr.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

/* Longer spellings come first. Intel writes "> =" and "&". */
static const struct operator_info {
	const char *text;
	enum op op;
	int rank;
	bool only_perf;
} operators[] = {
	{ "||", OP_OR, 1 },
	{ "|", OP_OR, 1 },
	{ "^", OP_XOR, 2, true },
	{ "&&", OP_AND, 3 },
	{ "&", OP_AND, 3 },
	{ "==", OP_EQUAL, 4 },
	{ "!=", OP_NOT_EQUAL, 4 },
	{ "<=", OP_LESS_EQUAL, 4 },
	{ "< =", OP_LESS_EQUAL, 4 },
	{ ">=", OP_GREATER_EQUAL, 4 },
	{ "> =", OP_GREATER_EQUAL, 4 },
	{ "<", OP_LESS, 4 },
	{ ">", OP_GREATER, 4 },
	{ "+", OP_ADD, 5 },
	{ "-", OP_SUBTRACT, 5 },
	{ "*", OP_MULTIPLY, 6 },
	{ "/", OP_DIVIDE, 6 },
	{ "%", OP_MODULO, 6, true },
};

static const struct function {
	const char *name;
	enum op op;
	bool only_perf;
} functions[] = {
	{ "min", OP_MIN },
	{ "max", OP_MAX },
	{ "has_event", OP_HAS_EVENT },
	{ "d_ratio", OP_RATIO, true },
	{ "source_count", OP_SOURCE_COUNT, true },
	{ "aggr_nr", OP_AGGREGATED, true },
	{ "strcmp_cpuid_str", OP_CPU_ID, true },
};

struct parser {
	const char *text, *at;
	enum dialect dialect;
	int depth;
	struct expr *expr;
};

static struct error *parse_choice(struct parser *p);

/* Between two @ signs, which stand for slashes, some tables leave out the backslashes. */
static size_t perf_name_length(const char *text)
{
	const char *at = text;
	bool in_terms = false;

	for (;; at++) {
		if (*at == '\\' && at[1])
			at++;
		else if (*at == '@')
			in_terms = !in_terms;
		else if (!isalnum((unsigned char)*at) &&
			 !(*at && strchr(in_terms ? "_.:,=-" : "_.:", *at)))
			return at - text;
	}
}

static size_t name_length(const char *text, enum dialect dialect)
{
	const unsigned char *at = (const unsigned char *)text;

	if (!isalpha(*at) && *at != '_')
		return 0;
	if (dialect == DIALECT_PERF)
		return perf_name_length(text);
	while (isalnum(*at) || (*at && strchr("_.:", *at)) ||
	       (*at == '-' && dialect == DIALECT_HSTAT && isalpha(at[1])))
		at++;
	return (const char *)at - text;
}

static bool is_word(const char *text, size_t len, const char *word)
{
	return len == strlen(word) && !strncasecmp(text, word, len);
}

static bool is_keyword(const char *text, size_t len)
{
	return is_word(text, len, "if") || is_word(text, len, "else");
}

bool expr_is_name(const char *text)
{
	size_t len = name_length(text, DIALECT_HSTAT);

	/* A trailing full stop is likely a typo, which would silently make a new group. */
	return len && !text[len] && text[len - 1] != '.' && !is_keyword(text, len);
}

enum op expr_variable(const char *name)
{
	if (!strcasecmp(name, "duration") || !strcasecmp(name, "duration_time"))
		return OP_DURATION;
	return strcasecmp(name, "cpu_time") ? OP_NAME : OP_CPU_TIME;
}

static void advance(struct parser *p, size_t len)
{
	p->at += len;
	p->at += strspn(p->at, " \t\r\n");
}

static bool accept_char(struct parser *p, char c)
{
	if (*p->at != c)
		return false;
	advance(p, 1);
	return true;
}

static bool accept_word(struct parser *p, const char *word)
{
	size_t len = name_length(p->at, p->dialect);

	if (!is_word(p->at, len, word))
		return false;
	advance(p, len);
	return true;
}

static size_t column(const struct parser *p)
{
	return p->at - p->text + 1;
}

static struct error *expected(const struct parser *p, const char *what)
{
	scoped_mem char *rest = str_excerpt(p->at);

	if (!*rest)
		return error_new(EINVAL, NULL, "column %zu: expected %s, but the expression ends",
				 column(p), what);
	return error_new(
		EINVAL,
		strchr(rest, '/') ?
			"an event with a PMU or terms goes in single quotes: 'power/energy-pkg/'" :
			NULL,
		"column %zu: expected %s before \"%s\"", column(p), what, rest);
}

static uint32_t last(const struct parser *p)
{
	return p->expr->n - 1;
}

static void emit(struct parser *p, enum op op, uint32_t a, uint32_t b, uint32_t c)
{
	vec_push(p->expr, (struct expr_term){ .op = op, .args = { a, b, c } });
}

static void emit_span(struct parser *p, enum op op, const char *start, size_t len)
{
	vec_push(p->expr, (struct expr_term){ .op = op, .span = { start - p->text, len } });
}

static struct error *nested(struct parser *p, struct error *(*parse)(struct parser *))
{
	if (++p->depth > EXPR_NESTING_LIMIT)
		return error_new(E2BIG, NULL, "column %zu: nested more than %d deep", column(p),
				 EXPR_NESTING_LIMIT);
	TRY(parse(p));
	p->depth--;
	return NULL;
}

static struct error *parse_number(struct parser *p)
{
	char *end;
	double number = strtod(p->at, &end);

	if (end == p->at)
		return expected(p, "a number");
	if (!isfinite(number))
		return error_new(ERANGE, NULL, "column %zu: the number is too large", column(p));
	vec_push(p->expr, (struct expr_term){ .op = OP_NUMBER, .number = number });
	advance(p, end - p->at);
	return NULL;
}

static struct error *parse_quoted(struct parser *p)
{
	const char *start = p->at + 1, *end = strchr(start, '\'');

	if (!end)
		return error_new(EINVAL, NULL, "column %zu: the quote is never closed", column(p));
	if (end == start)
		return expected(p, "an event");
	emit_span(p, OP_QUOTED, start, end - start);
	advance(p, end + 1 - p->at);
	return NULL;
}

static struct error *parse_constant(struct parser *p)
{
	size_t len = name_length(++p->at, DIALECT_INTEL);

	if (!len)
		return expected(p, "a constant's name");
	emit_span(p, OP_CONSTANT, p->at, len);
	advance(p, len);
	return NULL;
}

/* What follows the opening parenthesis of a function that takes a word, and not a value. */
static struct error *parse_word_argument(struct parser *p, enum op op)
{
	size_t len = perf_name_length(p->at);

	if (!len)
		return expected(p, "a name");
	emit_span(p, op, p->at, len);
	advance(p, len);
	return accept_char(p, ')') ? NULL : expected(p, "a closing parenthesis");
}

/* What follows the opening parenthesis. min and max take two or more. */
static struct error *parse_arguments(struct parser *p, enum op op)
{
	if (!op_arity(op))
		return parse_word_argument(p, op);
	TRY(nested(p, parse_choice));
	if (op_arity(op) == 1)
		emit(p, op, last(p), 0, 0);
	else if (*p->at != ',')
		return expected(p, "a comma");
	while (op_arity(op) == 2 && accept_char(p, ',')) {
		uint32_t left = last(p);

		TRY(nested(p, parse_choice));
		emit(p, op, left, last(p), 0);
	}
	return accept_char(p, ')') ? NULL : expected(p, "a closing parenthesis");
}

static struct error *parse_name(struct parser *p)
{
	const char *name = p->at;
	size_t len = name_length(name, p->dialect), start = column(p);

	if (!len || is_keyword(name, len))
		return expected(p, "a number, a name or a parenthesis");
	advance(p, len);
	if (p->dialect == DIALECT_PERF && is_word(name, len, "NaN")) {
		vec_push(p->expr, (struct expr_term){ .op = OP_NUMBER, .number = NAN });
		return NULL;
	}
	if (!accept_char(p, '(')) {
		emit_span(p, OP_NAME, name, len);
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (is_word(name, len, functions[i].name) &&
		    (!functions[i].only_perf || p->dialect == DIALECT_PERF))
			return parse_arguments(p, functions[i].op);
	return error_new(EINVAL, "the functions are min, max and has_event",
			 "column %zu: no such function", start);
}

static struct error *parse_unary(struct parser *p)
{
	if (accept_char(p, '+'))
		return nested(p, parse_unary);
	if (accept_char(p, '-')) {
		TRY(nested(p, parse_unary));
		emit(p, OP_NEGATE, last(p), 0, 0);
		return NULL;
	}
	if (accept_char(p, '(')) {
		TRY(nested(p, parse_choice));
		return accept_char(p, ')') ? NULL : expected(p, "a closing parenthesis");
	}
	if (isdigit((unsigned char)*p->at) || *p->at == '.')
		return parse_number(p);
	if (*p->at == '\'')
		return parse_quoted(p);
	return *p->at == '#' ? parse_constant(p) : parse_name(p);
}

static const struct operator_info *peek_operator(const struct parser *p)
{
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (*p->at == *operators[i].text && str_after(p->at, operators[i].text) &&
		    (!operators[i].only_perf || p->dialect == DIALECT_PERF))
			return &operators[i];
	return NULL;
}

/* Operators that rank above @floor, from left to right. */
static struct error *parse_binary(struct parser *p, int floor)
{
	const struct operator_info *next;

	TRY(parse_unary(p));
	while ((next = peek_operator(p)) && next->rank > floor) {
		uint32_t left = last(p);

		advance(p, strlen(next->text));
		TRY(parse_binary(p, next->rank));
		emit(p, next->op, left, last(p), 0);
	}
	return NULL;
}

static struct error *parse_choice(struct parser *p)
{
	uint32_t then, condition;

	TRY(parse_binary(p, 0));
	if (!accept_word(p, "if"))
		return NULL;
	then = last(p);
	TRY(parse_binary(p, 0));
	condition = last(p);
	if (!accept_word(p, "else"))
		return expected(p, "\"else\"");
	TRY(nested(p, parse_choice));
	emit(p, OP_IF, condition, then, last(p));
	return NULL;
}

struct error *expr_parse(const char *text, enum dialect dialect, struct expr *expr)
{
	struct parser p = { .text = text, .at = text, .dialect = dialect, .expr = expr };

	if (strnlen(text, EXPR_LENGTH_LIMIT + 1) > EXPR_LENGTH_LIMIT)
		return error_new(E2BIG, NULL, "the expression is longer than %d bytes",
				 EXPR_LENGTH_LIMIT);
	advance(&p, 0);
	TRY(parse_choice(&p));
	return *p.at ? expected(&p, "an operator") : NULL;
}
