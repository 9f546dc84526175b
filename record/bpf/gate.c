#include "record/bpf/gate.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "common/base/embed.h"
#include "common/base/vector.h"
#include "record/bpf/settings.h"

EMBED(tree_object, EMBEDDED_FILE("tree.bpf.o"));
EMBED(filter_object, EMBEDDED_FILE("filter.bpf.o"));

enum {
	KERNEL_MINOR_BITS = 20
};

struct gate {
	struct bpf_object *object;
	VECTOR(struct bpf_link *) links;
};

void gate_destroy(struct gate *gate)
{
	if (!gate)
		return;
	vector_each(link, &gate->links)
		bpf_link__destroy(*link);
	vector_free(&gate->links);
	bpf_object__close(gate->object);
	free(gate);
}

static bool has_capability(unsigned capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	syscall(SYS_capget, &header, sets);
	return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

static struct error *refusal(int number)
{
	if (number == EPERM)
		return error_new("BPF is denied here, as in most containers");
	return error_from_errno(number, "the kernel refuses the BPF program");
}

static struct error *find_pid_namespace(struct pid_namespace_id *id)
{
	struct stat own, of_children;

	if (stat("/proc/self/ns/pid", &own) || stat("/proc/self/ns/pid_for_children", &of_children))
		return error_from_errno(errno, "cannot read /proc/self/ns/pid");
	if (own.st_ino != of_children.st_ino)
		return error_new("prec's children are in another pid namespace");
	id->device = major(own.st_dev) << KERNEL_MINOR_BITS | minor(own.st_dev);
	id->inode = own.st_ino;
	return NULL;
}

static struct bpf_map *map_of(const struct gate *gate, const char *name)
{
	return bpf_object__find_map_by_name(gate->object, name);
}

static struct error *open_object(struct gate *gate, const void *object, size_t size,
				 const void *settings, size_t settings_size)
{
	if (!has_capability(CAP_SYS_ADMIN) &&
	    !(has_capability(CAP_BPF) && has_capability(CAP_PERFMON)))
		return error_new("BPF needs root, or CAP_BPF and CAP_PERFMON");
	libbpf_set_print(NULL);
	gate->object = bpf_object__open_mem(object, size, NULL);
	if (!gate->object ||
	    bpf_map__set_initial_value(map_of(gate, ".rodata"), settings, settings_size))
		return error_from_errno(errno, "libbpf cannot read prec's BPF program");
	return NULL;
}

struct error *gate_for_tree(pid_t root, struct gate **ret)
{
	AUTO(gate_destroy_at) struct gate *gate = NEW(struct gate);
	struct tree_settings settings = { .root = root };
	struct bpf_program *program;

	TRY(find_pid_namespace(&settings.pid_namespace));
	TRY(open_object(gate, tree_object, EMBEDDED_SIZE(tree_object), &settings,
			sizeof(settings)));
	if (bpf_object__load(gate->object))
		return refusal(errno);
	bpf_object__for_each_program(program, gate->object)
		if (bpf_program__type(program) == BPF_PROG_TYPE_RAW_TRACEPOINT &&
		    !*vector_push(&gate->links, bpf_program__attach(program)))
			return refusal(errno);
	*ret = TAKE(gate);
	return NULL;
}

struct error *gate_for_filter(const struct filter_program *program, const struct gate *tree,
			      struct gate **ret)
{
	AUTO(gate_destroy_at) struct gate *gate = NEW(struct gate);
	struct filter_settings settings = { .only_members = tree, .program = *program };

	TRY(find_pid_namespace(&settings.pid_namespace));
	TRY(open_object(gate, filter_object, EMBEDDED_SIZE(filter_object), &settings,
			sizeof(settings)));
	if (access("/sys/kernel/btf/vmlinux", R_OK))
		return error_new("BPF needs /sys/kernel/btf/vmlinux (CONFIG_DEBUG_INFO_BTF)");
	struct bpf_map *members = map_of(gate, "members");

	if ((tree ? bpf_map__reuse_fd(members, bpf_map__fd(map_of(tree, "members")))
		  : bpf_map__set_max_entries(members, 1)) ||
	    bpf_object__load(gate->object))
		return refusal(errno);
	*ret = TAKE(gate);
	return NULL;
}

int gate_fd(const struct gate *gate)
{
	return bpf_program__fd(bpf_object__find_program_by_name(gate->object, "keeps"));
}

uint64_t gate_left_out(const struct gate *gate)
{
	uint32_t only = 0;
	uint64_t count = 0;

	bpf_map_lookup_elem(bpf_map__fd(map_of(gate, "left_out")), &only, &count);
	return count;
}
