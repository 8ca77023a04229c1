// SPDX-License-Identifier: BSD-2-Clause
#include "count/target/prog_list.h"

#include <bpf/btf.h>
#include <errno.h>

#include "count/bpf/loader.h"
#include "count/privilege.h"

#define LIST_HINT "`bpftool prog` lists the loaded programs"

DEFINE_SCOPED(btf, struct btf *, btf__free)

/* @function stays NULL for a program that has no BTF. */
static struct error *describe(int fd, struct bpf_prog_info *info, char **function)
{
	struct bpf_func_info first = {};
	uint32_t size = sizeof(*info);

	*info = (struct bpf_prog_info){
		.nr_func_info = 1,
		.func_info_rec_size = sizeof(first),
		.func_info = (uintptr_t)&first,
	};
	if (bpf_obj_get_info_by_fd(fd, info, &size))
		return loader_error(errno, "look at a BPF program");
	info->func_info = 0;
	if (!info->btf_id || !info->nr_func_info)
		return NULL;

	scoped(btf) struct btf *btf = btf__load_from_kernel_by_id(info->btf_id);

	if (!btf)
		return loader_error(errno, "read a BPF program's BTF");

	const struct btf_type *type = btf__type_by_id(btf, first.type_id);

	if (type)
		*function = str_dup(btf__name_by_offset(btf, type->name_off));
	return NULL;
}

static struct error *add(struct prog_list *list, int *fd)
{
	scoped_mem char *function = NULL;
	struct bpf_prog_info info;

	TRY(describe(*fd, &info, &function));
	if (!function)
		return error_new(EINVAL, "build it with clang -g, and load it with its BTF",
				 "BPF program %u has no BTF, without which fentry cannot attach",
				 info.id);
	vec_for_each(prog, list)
		if (prog->id == info.id)
			return NULL;
	vec_push(list, (struct prog){ take_fd(fd), info.id, take_ptr(&function) });
	return NULL;
}

static struct error *lookup_refused(int errnum)
{
	scoped_mem char *advice = privilege_advice("CAP_SYS_ADMIN");

	if (errnum == EPERM && !privilege_has(CAP_SYS_ADMIN))
		return error_new(errnum, advice, "finding a BPF program needs CAP_SYS_ADMIN");
	return loader_error(errnum, "find a BPF program");
}

static struct error *find_by_id(const char *text, struct prog_list *list)
{
	uint64_t id;
	bool fits = str_to_u64(text, 10, &id) && id <= UINT32_MAX;
	scoped_fd int fd = fits ? bpf_prog_get_fd_by_id(id) : -1;

	if (fd >= 0)
		return add(list, &fd);
	if (fits && errno != ENOENT)
		return lookup_refused(errno);

	scoped_mem char *shown = str_excerpt(text);

	return error_new(ENOENT, LIST_HINT, "no BPF program has the id %s", shown);
}

static struct error *find_by_path(const char *path, struct prog_list *list)
{
	scoped_mem char *shown = str_excerpt(path);
	scoped_fd int fd = bpf_obj_get(path);

	if (fd < 0)
		return error_sys(errno, "give a file in a mounted BPF file system",
				 "cannot open the pinned BPF program %s", shown);

	/* Maps and links can be pinned too, and the kernel would describe those just as readily. */
	scoped_mem char *link = str_fmt("/proc/self/fd/%d", fd);
	char kind[32] = "";

	if (readlink(link, kind, sizeof(kind) - 1) > 0 && !strstr(kind, "bpf-prog"))
		return error_new(EINVAL, LIST_HINT, "what is pinned at %s is not a program", shown);
	return add(list, &fd);
}

/* The kernel keeps 15 characters of a name. The whole of it is in the BTF. */
bool prog_name_matches(const char *function, const char *name)
{
	return strlen(name) < BPF_OBJ_NAME_LEN ? !strncmp(function, name, BPF_OBJ_NAME_LEN - 1) :
						 str_equal(function, name);
}

static struct error *has_name(int fd, const char *name, bool *ret)
{
	struct bpf_prog_info info = {};
	scoped_mem char *function = NULL;
	uint32_t size = sizeof(info);

	if (bpf_obj_get_info_by_fd(fd, &info, &size))
		return loader_error(errno, "look at a BPF program");
	*ret = !strncmp(info.name, name, BPF_OBJ_NAME_LEN - 1);
	if (!*ret || strlen(name) < BPF_OBJ_NAME_LEN)
		return NULL;
	TRY(describe(fd, &info, &function));
	*ret = !function || prog_name_matches(function, name);
	return NULL;
}

static struct error *find_by_name(const char *name, struct prog_list *list)
{
	bool any = false;
	uint32_t id = 0;

	while (!bpf_prog_get_next_id(id, &id)) {
		scoped_fd int fd = bpf_prog_get_fd_by_id(id);
		bool matches = false;

		if (fd < 0 && errno != ENOENT)
			return lookup_refused(errno);
		if (fd >= 0)
			TRY(has_name(fd, name, &matches));
		if (matches)
			TRY(add(list, &fd));
		any |= matches;
	}
	if (errno != ENOENT)
		return lookup_refused(errno);

	scoped_mem char *shown = str_excerpt(name);

	return any ? NULL : error_new(ENOENT, LIST_HINT, "no BPF program is named '%s'", shown);
}

struct error *prog_list_find(const char *text, struct prog_list *list)
{
	scoped(strings) struct strings items = {};

	strings_split(&items, text, ',');
	vec_for_each(item, &items) {
		if (!**item)
			return error_new(EINVAL,
					 "give ids, names or pinned paths, with commas between",
					 "the list of BPF programs has an empty item");
		if (strchr(*item, '/')) {
			TRY(find_by_path(*item, list));
		} else if ((*item)[strspn(*item, "0123456789")]) {
			strings_add_once(&list->names, "%s", *item);
			TRY(find_by_name(*item, list));
		} else {
			TRY(find_by_id(*item, list));
		}
	}
	return NULL;
}

void prog_list_deinit(struct prog_list *list)
{
	vec_for_each(prog, list) {
		close(prog->fd);
		free(prog->name);
	}
	vec_deinit(list);
	strings_deinit(&list->names);
}
