// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/encoder.h"

#include <errno.h>
#include <inttypes.h>

#include "pmu/machine/sysfs.h"
#include "util/file.h"

#define NR_WORDS 5

static const char *const word_names[NR_WORDS] = { "config", "config1", "config2", "config3",
						  "config4" };

struct format_field {
	char *name;
	int word;
	uint64_t bits; /* 0 until its file has been read */
};

struct encoder {
	const struct machine *machine;
	const struct pmu *pmu;
	bool has_aliases, has_fields; /* whether each folder has been listed */
	struct strings aliases, side_files;
	VEC(struct format_field) fields;
};

struct encoder *encoder_new(const struct machine *machine, const struct pmu *pmu)
{
	struct encoder *encoder = mem_new(1, struct encoder);

	encoder->machine = machine;
	encoder->pmu = pmu;
	return encoder;
}

void encoder_free(struct encoder *encoder)
{
	if (!encoder)
		return;
	vec_for_each(field, &encoder->fields)
		free(field->name);
	vec_deinit(&encoder->fields);
	strings_deinit(&encoder->aliases);
	strings_deinit(&encoder->side_files);
	free(encoder);
}

const struct pmu *encoder_pmu(const struct encoder *encoder)
{
	return encoder->pmu;
}

struct core_model encoder_core_model(const struct encoder *encoder)
{
	return machine_core_model(encoder->machine, encoder->pmu);
}

static char *file_path(const struct encoder *encoder, const char *folder, const char *name)
{
	return str_fmt(PMU_DIR "/%s/%s/%s", encoder->machine->sysfs, encoder->pmu->name, folder,
		       name);
}

/* A missing folder is no error: many PMUs lack format/ or events/. */
static void list_folder(const struct encoder *encoder, const char *folder, struct strings *names)
{
	scoped_mem char *path = file_path(encoder, folder, "");

	error_free(dir_list(path, names));
}

static int word_named(const char *name)
{
	for (int word = 0; word < NR_WORDS; word++)
		if (!strcasecmp(name, word_names[word]))
			return word;
	return -1;
}

static struct format_field *find_field(struct encoder *encoder, const char *name)
{
	if (!encoder->has_fields) {
		scoped(strings) struct strings names = {};

		list_folder(encoder, "format", &names);
		vec_for_each(each, &names)
			vec_push(&encoder->fields, (struct format_field){ .name = take_ptr(each) });
		encoder->has_fields = true;
	}
	vec_for_each(field, &encoder->fields)
		if (!strcasecmp(field->name, name))
			return field;
	return NULL;
}

bool encoder_has_field(struct encoder *encoder, const char *name)
{
	return word_named(name) >= 0 || find_field(encoder, name);
}

/* "config:0-7,32-35". The bits are written as a CPU list is. */
static bool parse_format(char *text, struct format_field *field)
{
	scoped(cpuset) struct cpuset *bits = NULL;
	char *colon = strchr(text, ':');

	if (!colon)
		return false;
	*colon = '\0';
	field->word = word_named(text);
	error_free(cpuset_parse(colon + 1, &bits));
	if (field->word < 0 || !bits || cpuset_last(bits).nr >= 64)
		return false;
	cpuset_for_each(bit, bits)
		field->bits |= 1ULL << bit.nr;
	return field->bits;
}

static struct error *read_field(const struct encoder *encoder, struct format_field *field)
{
	scoped_mem char *path = file_path(encoder, "format", field->name);
	scoped_mem char *text = file_value("%s", path);

	if (!text)
		return error_sys(errno, NULL, "cannot read %s", path);
	if (!parse_format(text, field))
		return error_new(EINVAL, NULL, "%s does not name bits of config to config4", path);
	return NULL;
}

static struct error *no_such_field(const struct encoder *encoder, const char *name)
{
	scoped(strings) struct strings names = {};
	scoped_mem char *choices = NULL;

	vec_for_each(field, &encoder->fields)
		strings_addf(&names, "%s", field->name);
	strings_addf(&names, "config");
	choices = strings_join(&names, ", ");
	return error_hint(error_new(ENOENT, NULL, "%s has no term '%s'", encoder->pmu->name, name),
			  "it has %s", choices);
}

/* Spread the low bits of @value over the bits of @mask. */
static uint64_t deposit(uint64_t value, uint64_t mask)
{
	uint64_t spread = 0;

	for (; mask; mask &= mask - 1, value >>= 1)
		if (value & 1)
			spread |= mask & -mask;
	return spread;
}

static struct error *set_field(struct encoder *encoder, const struct event_term *term,
			       struct event_code *code)
{
	uint64_t *words[NR_WORDS] = { &code->config, &code->config1, &code->config2, &code->config3,
				      &code->config4 };
	struct format_field whole = { .word = word_named(term->key), .bits = UINT64_MAX };
	struct format_field *field = whole.word >= 0 ? &whole : find_field(encoder, term->key);
	uint64_t value = 1, most;

	if (!field)
		return no_such_field(encoder, term->key);
	if (!field->bits)
		TRY(read_field(encoder, field));
	if (term->value && !str_to_u64(term->value, 0, &value))
		return error_new(EINVAL, "write it in decimal, or in hexadecimal after 0x",
				 "%s=%s is not a 64-bit number", term->key, term->value);
	most = UINT64_MAX >> (64 - __builtin_popcountll(field->bits));
	if (value > most)
		return error_new(ERANGE, NULL, "%s=%s does not fit: the most on %s is 0x%" PRIx64,
				 term->key, term->value, encoder->pmu->name, most);
	*words[field->word] = (*words[field->word] & ~field->bits) | deposit(value, field->bits);
	return NULL;
}

struct error *encoder_set_fields(struct encoder *encoder, const struct terms *terms,
				 struct event_code *code)
{
	/* Set config to config4 first, or they would overwrite fields that were typed earlier. */
	vec_for_each(term, terms)
		if (word_named(term->key) >= 0)
			TRY(set_field(encoder, term, code));
	vec_for_each(term, terms)
		if (word_named(term->key) < 0)
			TRY(set_field(encoder, term, code));
	return NULL;
}

static bool is_side_file(const char *name)
{
	return str_ends_with(name, ".scale") || str_ends_with(name, ".unit") ||
	       str_ends_with(name, ".per-pkg") || str_ends_with(name, ".snapshot");
}

const struct strings *encoder_aliases(struct encoder *encoder)
{
	scoped(strings) struct strings names = {};

	if (!encoder->has_aliases)
		list_folder(encoder, "events", &names);
	encoder->has_aliases = true;
	vec_for_each(name, &names) {
		struct strings *list =
			is_side_file(*name) ? &encoder->side_files : &encoder->aliases;

		vec_push(list, take_ptr(name));
	}
	return &encoder->aliases;
}

const char *encoder_find_alias(struct encoder *encoder, const char *name)
{
	const struct strings *aliases = encoder_aliases(encoder);

	vec_for_each(alias, aliases)
		if (!strcasecmp(*alias, name))
			return *alias;
	return NULL;
}

const char *encoder_alias_for(struct encoder *encoder, const struct generic_event *generic)
{
	const char *names[] = { generic->name, generic->other_name, generic->arm_names[0],
				generic->arm_names[1] };
	const char *alias = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(names) && !alias; i++)
		alias = names[i] ? encoder_find_alias(encoder, names[i]) : NULL;
	return alias;
}

char *encoder_alias_file(struct encoder *encoder, const char *alias, const char *suffix)
{
	scoped_mem char *name = str_fmt("%s%s", alias, suffix);
	scoped_mem char *path = file_path(encoder, "events", name);

	if (*suffix && !strings_has(&encoder->side_files, name)) {
		errno = ENOENT;
		return NULL;
	}
	return file_value("%s", path);
}

/*
 * Gives NULL in @ret if the alias has no such file. A file that cannot be read is an error, since
 * the count would be wrong without its scale.
 */
static struct error *read_side_file(struct encoder *encoder, const char *alias, const char *suffix,
				    char **ret)
{
	*ret = encoder_alias_file(encoder, alias, suffix);
	return *ret || errno == ENOENT ? NULL :
					 error_sys(errno, NULL, "cannot read its %s", suffix);
}

static struct error *apply_side_files(struct encoder *encoder, const char *alias,
				      struct encoding *enc)
{
	scoped_mem char *scale = NULL, *unit = NULL, *snapshot = NULL, *per_package = NULL;

	TRY(read_side_file(encoder, alias, ".scale", &scale));
	TRY(read_side_file(encoder, alias, ".unit", &unit));
	TRY(read_side_file(encoder, alias, ".snapshot", &snapshot));
	TRY(read_side_file(encoder, alias, ".per-pkg", &per_package));
	if (scale && (!str_to_double(scale, &enc->scale) || enc->scale <= 0))
		return error_new(EINVAL, NULL, "its .scale is not a positive number");
	str_replace(&enc->unit, str_dup(unit ?: ""));
	enc->snapshot = snapshot && !str_equal(snapshot, "0");
	enc->per_package = per_package && !str_equal(per_package, "0");
	return NULL;
}

/* An alias writes "core=?" for a value that only the user knows. */
static struct error *fill_blank(struct event_term *blank, const struct terms *given)
{
	vec_for_each(term, given) {
		if (!strcasecmp(term->key, blank->key)) {
			str_replace(&blank->value, str_dup("0"));
			return NULL;
		}
	}
	return error_hint(error_new(EINVAL, NULL, "term '%s' needs a value", blank->key),
			  "write EVENT/%s=N/", blank->key);
}

static struct error *apply_alias(struct encoder *encoder, const char *alias,
				 const struct terms *given, struct encoding *enc)
{
	scoped_mem char *text = encoder_alias_file(encoder, alias, "");
	scoped(terms) struct terms terms = {};

	if (!text)
		return error_sys(errno, NULL, "cannot read it");
	TRY(syntax_split_terms(text, &terms));
	if (!terms.n)
		return error_new(EINVAL, NULL, "it is empty");
	vec_for_each(term, &terms)
		if (str_equal(term->value, "?"))
			TRY(fill_blank(term, given));
	TRY(encoder_set_fields(encoder, &terms, &enc->code));
	return apply_side_files(encoder, alias, enc);
}

struct error *encoder_apply_alias(struct encoder *encoder, const char *alias,
				  const struct terms *given, struct encoding *enc)
{
	scoped_mem char *path = file_path(encoder, "events", alias);

	return error_prefix(apply_alias(encoder, alias, given, enc), "%s", path);
}

bool encoder_alias_code(struct encoder *encoder, const char *alias, struct event_code *code)
{
	struct encoding enc = { .code = *code };
	struct error *err = apply_alias(encoder, alias, &(struct terms){}, &enc);
	bool ok = !err;

	*code = enc.code;
	error_free(err);
	encoding_deinit(&enc);
	return ok;
}
