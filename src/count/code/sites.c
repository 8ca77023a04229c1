// SPDX-License-Identifier: BSD-2-Clause
/*
 * A call ends at a return instruction: the function's own, or that of one which it has jumped to.
 * So jumps are followed, within the file. Where they lead out of it, or cannot be known, the call
 * is seen to end back in its caller instead. Only if some callers are unknown too are other files
 * probed, since their functions, such as free(), may be busy with other work.
 */
#include "count/code/sites.h"

#include <errno.h>

#include "count/code/body.h"
#include "count/code/callers.h"

/* Past this, a call that needs the rest is marked when it runs. */
#define BODY_LIMIT 256

/* C++ and Rust call these where they catch, which is the soonest that unwinding can be seen. */
static const char *const catchers[] = { "__cxa_begin_catch", "__rust_panic_cleanup" };

/* The search for the ends of one function. */
struct walk {
	struct binaries *binaries;
	struct sites *sites;
	const struct function *function;
	uint64_t bit;
	VEC(struct body) bodies;
	struct strings imports; /* the symbols that it jumps to, by the dynamic linker's choice */
	bool has_gap;		/* It has a way out that no site covers. */
};

static struct site_roles *roles_at(struct sites *sites, struct binary *binary, uint64_t address)
{
	vec_for_each(site, sites)
		if (site->location.binary == binary && site->location.address == address)
			return &site->roles;
	vec_push(sites, (struct site){ { binary, address } });
	return &sites->at[sites->n - 1].roles;
}

static void add_body(struct walk *walk, struct location location)
{
	struct body body;

	vec_for_each(known, &walk->bodies)
		if (body_has(known, location))
			return;
	if (walk->bodies.n < BODY_LIMIT && body_around(&walk->binaries->libs, location, &body))
		vec_push(&walk->bodies, body);
	else
		walk->has_gap = true;
}

/* Whether a jump to @target comes to the probe of one of the function's entries. */
static bool leads_to_entry(const struct walk *walk, struct location target)
{
	vec_for_each(start, &walk->function->starts)
		if (start->binary == target.binary && start->address <= target.address &&
		    target.address <= first_probe_from(&walk->binaries->libs, *start))
			return true;
	return false;
}

static const struct symbol *export_named(const struct binary *binary, const char *name)
{
	vec_for_each(symbol, &binary->exports)
		if (str_equal(symbol->name, name))
			return symbol;
	return NULL;
}

/* A library calls its own exported functions through the dynamic linker too. */
static uint64_t follow_slot(struct walk *walk, const struct binary *binary, uint64_t slot)
{
	const struct symbol *own;
	struct symbol value;

	if (!binary_slot_value(binary, slot, &value)) {
		walk->has_gap = true;
		return 0;
	}
	if (!value.name)
		return value.address;
	strings_add_once(&walk->imports, "%s", value.name);
	own = export_named(binary, value.name);
	return own ? binary_resolve(binary, own) : 0;
}

static void follow_jump(struct walk *walk, struct binary *binary, const struct instruction *jump)
{
	const struct section *section = binary_section_at(binary, jump->target);
	struct location target = { binary, jump->target };

	if (jump->flow == FLOW_JUMP_SLOT)
		target.address = follow_slot(walk, binary, jump->target);
	else if (section_is_plt(section))
		target.address =
			follow_slot(walk, binary,
				    instruction_stub_slot(&walk->binaries->libs,
							  binary_code_at(binary, jump->target)));
	if (!target.address)
		return;
	if (jump->takes_probe && leads_to_entry(walk, target))
		roles_at(walk->sites, binary, jump->address)->jumps_back |= walk->bit;
	add_body(walk, target);
}

static void scan_body(struct walk *walk, struct body body)
{
	struct instruction step;

	while (instruction_next(&walk->binaries->libs, &body.code, &step)) {
		if (step.flow == FLOW_RETURN && step.takes_probe)
			roles_at(walk->sites, body.binary, step.address)->exits |= walk->bit;
		else if (step.flow == FLOW_JUMP || step.flow == FLOW_JUMP_SLOT)
			follow_jump(walk, body.binary, &step);
		/* A jump from within a frame is a switch, and cannot be a tail call. */
		else if (step.flow == FLOW_RETURN || step.flow == FLOW_JUMP_ANY)
			walk->has_gap |= !debug_info_has_frame(body.binary->debug, step.address);
	}
}

static void add_import(struct walk *walk, const char *name)
{
	vec_for_each(binary, &walk->binaries->all)
		vec_for_each(symbol, &(*binary)->exports)
			if (str_equal(symbol->name, name))
				add_body(walk, (struct location){
						       *binary, binary_resolve(*binary, symbol) });
}

/* Probe where each call comes back to. Returns whether there can be no other calls. */
static bool add_returns(struct walk *walk, struct binary *binary, const struct callers *callers)
{
	bool complete = !callers->has_others;

	vec_for_each(back, &callers->return_addresses) {
		uint64_t probe =
			first_probe_from(&walk->binaries->libs, (struct location){ binary, *back });

		complete &= !!probe;
		if (probe)
			roles_at(walk->sites, binary, probe)->past_call = probe - *back;
	}
	return complete;
}

static bool add_direct_callers(struct walk *walk)
{
	bool complete = true;

	vec_for_each(start, &walk->function->starts) {
		scoped(callers) struct callers callers = {};

		callers_find(&walk->binaries->libs, *start, &callers);
		complete &= add_returns(walk, start->binary, &callers);
	}
	return complete;
}

static void add_importers(struct walk *walk, struct location start)
{
	vec_for_each(symbol, &start.binary->exports) {
		if (binary_resolve(start.binary, symbol) != start.address)
			continue;
		vec_for_each(binary, &walk->binaries->all) {
			scoped(callers) struct callers callers = {};

			callers_find_of_import(&walk->binaries->libs, *binary, symbol->name,
					       &callers);
			add_returns(walk, *binary, &callers);
		}
	}
}

static struct error *add_entry(struct walk *walk, struct location start)
{
	uint64_t probe = first_probe_from(&walk->binaries->libs, start);
	struct body body;

	if (!body_around(&walk->binaries->libs, start, &body))
		return error_new(
			ENOEXEC, "count one of its callers",
			"cannot find the ends of %s: it has no size, or has data among its code",
			walk->function->name);
	if (!probe || !body_has(&body, (struct location){ start.binary, probe }))
		return error_new(ENOTSUP, "count one of its callers",
				 "the kernel cannot probe the first instruction of %s",
				 walk->function->name);
	roles_at(walk->sites, start.binary, probe)->enters |= walk->bit;
	add_body(walk, start);
	return NULL;
}

static void drop_walk(struct walk *walk)
{
	vec_deinit(&walk->bodies);
	strings_deinit(&walk->imports);
}

static struct error *add_function(struct walk *walk)
{
	size_t scanned = 0;

	vec_for_each(start, &walk->function->starts)
		TRY(add_entry(walk, *start));
	while (scanned < walk->bodies.n)
		scan_body(walk, walk->bodies.at[scanned++]);
	if ((!walk->has_gap && !walk->imports.n) || add_direct_callers(walk))
		return NULL;
	for (size_t i = 0; i < walk->imports.n; i++) {
		add_import(walk, walk->imports.at[i]);
		while (scanned < walk->bodies.n)
			scan_body(walk, walk->bodies.at[scanned++]);
	}
	for (size_t i = 0; walk->has_gap && i < walk->function->starts.n; i++)
		add_importers(walk, walk->function->starts.at[i]);
	return NULL;
}

static void add_catchers(struct binaries *binaries, struct binary *binary, struct sites *sites)
{
	vec_for_each(symbol, binary->debug ? &binary->debug->symbols : &binary->exports)
		for (size_t i = 0; i < ARRAY_SIZE(catchers); i++) {
			struct location start = { binary, symbol->address };

			if (str_ends_with(symbol->name, catchers[i]) &&
			    first_probe_from(&binaries->libs, start))
				roles_at(sites, binary, first_probe_from(&binaries->libs, start));
		}
}

struct error *sites_find(struct binaries *binaries, const struct functions *functions,
			 struct sites *sites)
{
	vec_for_each(binary, &binaries->all)
		add_catchers(binaries, *binary, sites);
	vec_for_each(function, functions) {
		scoped(walk) struct walk walk = { binaries, sites, function,
						  1ULL << (function - functions->at) };

		TRY(add_function(&walk));
		if (sites->n > MAX_SITES)
			return error_new(E2BIG, "name fewer functions",
					 "with %s there are more than %d instructions to probe",
					 function->name, MAX_SITES);
	}
	return NULL;
}

uint64_t site_offset(const struct site *site)
{
	const struct binary *binary = site->location.binary;

	return binary_code_at(binary, site->location.address).at - binary->image.at;
}
