#include "record/capture/live_kernel.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/utsname.h>
#include <xxhash.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/binary/kernel/vmlinux.h"

/* A machine that keeps loading programs may have this share of a core spent on listing them. */
enum {
	REST_PER_LISTING = 4
};

void live_kernel_free(struct live_kernel *kernel)
{
	elf_file_destroy(kernel->core);
	elf_file_destroy(kernel->vmlinux);
	free(kernel->code_path);
}

static struct error *open_core(struct live_kernel *kernel, uint64_t text)
{
	AUTO_FREE char *path = must_format("%s/proc/kcore", kernel->root);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	uint64_t first_bytes = 0;

	if (fd < 0 && errno == ENOENT)
		return error_new("this kernel has no /proc/kcore");
	if (fd < 0)
		return error_new(geteuid() ? "/proc/kcore is for root only"
					   : "/proc/kcore is locked down, or needs CAP_SYS_RAWIO");
	AUTO(elf_file_destroy_at) struct elf_file *core = elf_file_from_fd(fd, path, ELF_COPIED);

	/* Containers cover it with an empty file. */
	if (!core || !elf_file_read(core, text, &first_bytes, sizeof(first_bytes)) || !first_bytes)
		return error_new("/proc/kcore does not show the kernel's code");
	kernel->core = TAKE(core);
	kernel->code_path = must_strdup("/proc/kcore");
	return NULL;
}

static void take_vmlinux(struct live_kernel *kernel, struct elf_file *file)
{
	kernel->vmlinux = file;
	kernel->code_path = realpath(file->path, NULL) ?: must_strdup(file->path);
}

struct error *live_kernel_find_code(struct live_kernel *kernel, const char *vmlinux)
{
	AUTO_FREE char *build_id = kernel_build_id(kernel->root, KERNEL_NAME);
	AUTO(elf_file_destroy_at) struct elf_file *file = NULL;
	struct utsname own = { 0 };

	if (!kernel->arch->has_known_kernel)
		return error_new(UNKNOWN_KERNEL_REASON);
	if (vmlinux)
		TRY(vmlinux_open(vmlinux, &file));
	if (file && !elf_file_has_identity(file, build_id))
		return vmlinux_mismatch(file, build_id, "the running");
	uint64_t text = kallsyms_first_function(kernel->root);

	if (!text)
		return error_new("/proc/kallsyms hides where the kernel's code is\n"
				 "run as root, with kernel.kptr_restrict at most 1");
	AUTO(error_destroy_at) struct error *no_core = file ? NULL : open_core(kernel, text);

	if (no_core && !uname(&own))
		file = vmlinux_find((struct vmlinux_search){
			.build_id = build_id, .root = kernel->root, .release = own.release });
	if (file)
		take_vmlinux(kernel, TAKE(file));
	if (kernel->code_path || !no_core)
		return NULL;
	return error_new(
		"%s, and no vmlinux with the kernel's build-id was found\n"
		"%sinstall the kernel's debug package (Debian: linux-image-%s-dbg), or use "
		"--vmlinux FILE",
		no_core->message, geteuid() ? "run as root, " : "", own.release);
}

static uint64_t hash_modules(const char *root)
{
	AUTO_FREE char *text = file_read_text("%s/proc/modules", root);
	uint64_t hash = 0;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		/* The name, size, state and address; not the count and names of its users. */
		for (int field = 0; line; field++) {
			const char *word = strsep(&line, " ");

			if (field != 2 && field != 3)
				hash = XXH3_64bits_withSeed(word, strlen(word), hash);
		}
	}
	return hash;
}

static uint64_t hash_contents(const struct live_kernel *kernel)
{
	uint64_t hash = hash_modules(kernel->root);

	for (uint32_t id = 0; !bpf_prog_get_next_id(id, &id);)
		hash = hash_mix(hash, id);
	return hash;
}

static bool has_changed(void *context)
{
	const struct live_kernel *kernel = context;

	return now_ns() >= kernel->next_listing && hash_contents(kernel) != kernel->contents;
}

static void read_kernel(void *context, struct kernel_map *map)
{
	struct live_kernel *kernel = context;
	uint64_t started = now_ns();
	bool is_update = kernel->next_listing;

	kernel->contents = hash_contents(kernel);
	kallsyms_read((struct kallsyms_request){ .root = kernel->root, .with_data = kernel->core },
		      map);
	if (kernel->vmlinux && kernel_map_kernel(map))
		vmlinux_attach(map, TAKE(kernel->vmlinux));
	vector_each(each, &map->binaries) {
		struct binary *binary = *each;

		/* Programs and trampolines have no build-id, and their memory is soon used again.
		 */
		if (kernel->core && (binary->kind == BINARY_KERNEL || *binary->build_id)) {
			binary->file = kernel->core;
			binary->is_running = true;
			binary->root = must_strdup(kernel->root);
		}
	}
	kernel->next_listing = now_ns() + (is_update ? REST_PER_LISTING * (now_ns() - started) : 0);
}

struct kernel_source live_kernel_source(struct live_kernel *kernel)
{
	return (struct kernel_source){ kernel, read_kernel, has_changed };
}
