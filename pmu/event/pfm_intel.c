// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/pfm_intel.h"

#include <errno.h>
#include <fnmatch.h>

#include "pmu/event/generic.h"
#include "pmu/event/intel.h"
#include "pmu/event/pfm_mistakes.h"

#define HINT                                                            \
	"give --event-dir a copy of https://github.com/intel/perfmon, " \
	"or write the code, as in PMU/event=0x3c,umask=0x1/"

/*
 * The event code 0 is not a real event: its unit masks stand for the fixed counters and the
 * top-down fields. libpfm4 also gives these codes to unrelated events, so each is accepted only
 * under a name of its own counter.
 */
static const struct {
	uint16_t first, last;
	const char *names; /* a glob for what as_words() gives */
} pseudo_codes[] = {
	{ 0x0100, 0x0100, ":INST_RETIRED:*" },
	{ 0x0200, 0x0200, ":CPU_CLK_UNHALTED:@(THREAD|CORE):*" },
	{ 0x0300, 0x0300, ":@(CPU_CLK_UNHALTED:REF|UNHALTED_REFERENCE_CYCLES)*" },
	{ 0x0400, 0x0400, ":TOPDOWN?(_M):SLOTS:*" },
	{ 0x0500, 0x0500, ":TOPDOWN_BAD_SPECULATION:*" },
	{ 0x0600, 0x0600, ":TOPDOWN_FE_BOUND:*" },
	{ 0x0700, 0x0700, ":TOPDOWN_RETIRING:*" },
	{ 0x8000, 0x8000, ":TOPDOWN:RETIRING_SLOTS:*" },
	{ 0x8000, 0x8f00, ":TOPDOWN_M:*" },
};

/* ":EVENT:UMASK:ATTRIBUTE:", without the table. The caller frees it. */
static char *as_words(const char *name)
{
	const char *separator = strstr(name, "::");
	char *words = str_fmt(":%s:", separator ? separator + 2 : name);

	for (char *dot = words; (dot = strchr(dot, '.'));)
		*dot = ':';
	return words;
}

static bool matches(const char *glob, const char *name)
{
	scoped_mem char *words = as_words(name);

	return !fnmatch(glob, words, FNM_CASEFOLD | FNM_EXTMATCH);
}

static bool is_for(const struct pfm_mistake *mistake, const struct pfm_answer *answer)
{
	size_t len = strlen(answer->table);

	if (mistake->model && mistake->model != answer->model->model)
		return false;
	for (const char *at = mistake->tables; (at = strstr(at, answer->table)); at += len)
		if ((at == mistake->tables || at[-1] == ' ') && (!at[len] || at[len] == ' '))
			return true;
	return false;
}

/* Whether @name is of the mistake's event and has its unit mask, perhaps among others. */
static bool includes(const char *name, const struct pfm_mistake *mistake)
{
	int len = strcspn(mistake->name, ":");
	scoped_mem char *words = as_words(name), *umask = str_fmt("%s:", mistake->name + len);

	return !strncasecmp(words + 1, mistake->name, len) && words[1 + len] == ':' &&
	       strcasestr(words + 1 + len, umask);
}

static bool is_made(const struct pfm_mistake *mistake, const struct pfm_answer *answer)
{
	struct event_code alone;

	return is_for(mistake, answer) &&
	       (includes(answer->asked, mistake) || includes(answer->canonical, mistake)) &&
	       answer->encode(answer->context, mistake->name, &alone) &&
	       alone.config == mistake->wrong.config && alone.config1 == mistake->wrong.config1;
}

/* Whether the rest of the name sets none of the bits that the correction is about. */
static bool can_correct(const struct pfm_mistake *mistake, const struct pfm_answer *answer,
			const struct event_code *code)
{
	if ((code->config ^ mistake->wrong.config) & INTEL_SELECTOR ||
	    code->config1 != mistake->wrong.config1)
		return false;
	return !((mistake->wrong.config ^ mistake->right.config) & INTEL_CONDITIONS) ||
	       !matches("*:[ceit][:=]*", answer->asked);
}

static struct error *correct(const struct pfm_mistake *mistake, const struct pfm_answer *answer,
			     struct event_code *code)
{
	if (!mistake->right.config)
		return error_new(EOPNOTSUPP, HINT,
				 "libpfm4 and Intel's list disagree on the code of %s",
				 mistake->name);
	if (!can_correct(mistake, answer, code))
		return error_new(EOPNOTSUPP,
				 "name it with no other unit mask, and add terms as in "
				 "EVENT/cmask=2/",
				 "libpfm4 has a wrong code for %s, which hstat cannot correct "
				 "in this combination",
				 mistake->name);
	code->config ^= mistake->wrong.config ^ mistake->right.config;
	code->config1 = mistake->right.config1;
	return NULL;
}

static struct error *correct_pseudo_code(const struct pfm_answer *answer, struct event_code *code)
{
	uint64_t selector = code->config & INTEL_SELECTOR;

	for (size_t i = 0; i < ARRAY_SIZE(pseudo_codes); i++) {
		if (pseudo_codes[i].first <= selector && selector <= pseudo_codes[i].last &&
		    matches(pseudo_codes[i].names, answer->canonical)) {
			code->config = generic_intel_config(code->config);
			return NULL;
		}
	}
	return error_new(EOPNOTSUPP, HINT,
			 "libpfm4 gives it the event code 0, which would count something else");
}

struct error *pfm_intel_correct(const struct pfm_answer *answer, struct event_code *code)
{
	enum {
		KNIGHTS_CORNER = 11,
		PENTIUM_4 = 15
	};

	/* These two families lay out their codes in other ways. */
	if (answer->model->family == KNIGHTS_CORNER || answer->model->family == PENTIUM_4)
		return NULL;
	for (const struct pfm_mistake *mistake = pfm_mistakes; mistake->name; mistake++)
		if (is_made(mistake, answer))
			return correct(mistake, answer, code);
	return code->config & INTEL_EVENT_CODE ? NULL : correct_pseudo_code(answer, code);
}
