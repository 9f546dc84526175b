#include "format/perf/recorded_machine.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/binary/binary_search.h"
#include "common/binary/elf_symbols.h"
#include "common/binary/kernel/vmlinux.h"

enum {
	MOST_KERNEL_MAPPINGS = 1 << 14,
	MOST_KERNEL_READS = 64,
	KASLR_STEP = 2 << 20,
};

void recorded_machine_free(struct recorded_machine *machine)
{
	arena_free(&machine->strings);
	vector_free(&machine->kernel_mappings);
}

void recorded_machine_add_kernel_mapping(struct recorded_machine *machine,
					 const struct mapping_record *record)
{
	if (machine->kernel_mappings.count < MOST_KERNEL_MAPPINGS && record->size)
		vector_push(&machine->kernel_mappings, *record)->path =
			arena_strdup(&machine->strings, record->path);
}

static bool says_host(const struct recorded_machine *machine)
{
	return property_find(&machine->file->properties, "host");
}

static bool says_this_host(const struct recorded_machine *machine)
{
	const property_vector *said = &machine->file->properties;
	struct utsname own;

	return !uname(&own) && !strcmp(property_find(said, "host") ?: "", own.nodename) &&
	       !strcmp(property_find(said, "kernel") ?: "", own.release);
}

/* On the real-time clock. */
static uint64_t boot_time(void)
{
	return clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME);
}

static bool is_from_this_boot(const struct recorded_machine *machine)
{
	return (says_host(machine) ? says_this_host(machine) : machine->inode_matched) &&
	       machine->file->written_by > boot_time();
}

/* On the real-time clock. The recording's own date won't do alone: a copy or a pipe renews it. */
static uint64_t mapped_by(const struct recorded_machine *machine,
			  const struct mapping_record *record)
{
	const struct perf_file *file = machine->file;

	if (!record->time || record->time > file->written_by)
		return file->written_by;
	/* perf's clock counts from boot too, but nothing corrects its drift. */
	uint64_t slack = NS_PER_SECOND + record->time / 2000;

	return MIN(file->written_by, clock_ns(CLOCK_REALTIME) - now_ns() + record->time + slack);
}

static bool is_same_inode(const struct recorded_machine *machine,
			  const struct mapping_record *record, int fd, const struct stat *status)
{
	long generation = 0;

	if (status->st_ino != record->inode ||
	    (!says_host(machine) &&
	     status->st_dev != makedev((uint32_t)record->device, record->device >> 32)))
		return false;
	/* An inode's number is used again, but with another generation. */
	return !record->generation || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
	       (uint32_t)generation == (uint32_t)record->generation;
}

/* Pipes and killed recordings have no build-ids. */
static struct elf_file *open_same_inode(struct recorded_machine *machine,
					const struct mapping_record *record, const char *path)
{
	if (!record->inode || (says_host(machine) && !says_this_host(machine)))
		return NULL;
	AUTO(elf_file_destroy_at) struct elf_file *file = elf_file_open(path, ELF_MAPPED);

	if (!file || !is_same_inode(machine, record, file->fd, &file->status) ||
	    timespec_ns(file->status.st_ctim) > mapped_by(machine, record))
		return NULL;
	machine->inode_matched = true;
	return TAKE(file);
}

/* Whoever names a folder vouches for its files, unless the path stood for several. */
static struct elf_file *open_under_symfs(const struct recorded_machine *machine,
					 const struct mapping_record *record, const char *path)
{
	if (!machine->symfs || perf_file_has_namesakes(machine->file, record->path))
		return NULL;
	AUTO_FREE char *whole = must_format("%s%s", machine->symfs, path);

	return elf_file_open(whole, ELF_MAPPED);
}

static struct binary *open_binary(void *context, const struct mapping_record *record,
				  enum binary_kind kind, const char *path)
{
	struct recorded_machine *machine = context;
	const char *build_id = *record->build_id ? record->build_id
						 : perf_file_build_id(machine->file, record->path);
	struct elf_file *file = NULL;

	/* The table has one build-id for each path, whatever was there when perf finished. */
	if (!*record->build_id && kind == BINARY_VDSO && record->start <= UINT32_MAX)
		build_id = "";
	if (*build_id)
		file = binary_search(machine->symfs, kind, path, build_id);
	else if (kind == BINARY_FILE)
		file = open_same_inode(machine, record, path)
			       ?: open_under_symfs(machine, record, path);
	else if (record->start > UINT32_MAX && is_from_this_boot(machine))
		file = binary_own_vdso();
	struct binary *binary = binary_create(kind, path, build_id, file);

	binary->root = machine->symfs ? must_strdup(machine->symfs) : NULL;
	return binary;
}

/* perf inject may name it by the file that its symbols came from. */
static bool is_kernel_image(const struct mapping_record *record)
{
	return text_starts_with(record->path, KERNEL_NAME) ||
	       text_starts_with(text_base_name(record->path), "vmlinux");
}

/*
 * How far KASLR had moved the kernel from where `text` and `stext` have it; those are 0 if unknown.
 * perf record ends the mapping's name with one of the two, and gives its address as the offset.
 * perf inject gives neither, but the mapping starts at one of them.
 */
static bool find_slide(const struct mapping_record *record, uint64_t text, uint64_t stext,
		       uint64_t *slide)
{
	if (text_ends_with(record->path, "text")) {
		uint64_t known = text_ends_with(record->path, "_stext") ? stext : text;

		*slide = record->offset - known;
		return known && record->offset;
	}
	uint64_t known = text && !((record->start - text) % KASLR_STEP) ? text : stext;

	*slide = record->start - known;
	return known && record->start && !(*slide % KASLR_STEP);
}

static const char *build_id_of(const struct recorded_machine *machine,
			       const struct mapping_record *record)
{
	return *record->build_id
		       ? record->build_id
		       : perf_file_build_id(machine->file,
					    is_kernel_image(record) ? KERNEL_NAME : record->path);
}

/* A list of symbols for that kernel, from this boot or, in perf's cache, from another. */
static void read_symbols(const struct recorded_machine *machine, const char *build_id,
			 struct kernel_map *symbols)
{
	AUTO_FREE char *running = kernel_build_id("", KERNEL_NAME);
	AUTO_FREE char *cached = *build_id ? perf_cache_path(build_id, "kallsyms") : NULL;

	if (*build_id ? !strcmp(build_id, running) : is_from_this_boot(machine))
		kallsyms_read((struct kallsyms_request){ .root = "" }, symbols);
	if (!symbols->regions.count && cached)
		kallsyms_read((struct kallsyms_request){ .root = "", .path = cached }, symbols);
}

static bool add_kernel_symbols(struct kernel_map *map, struct kernel_map *symbols,
			       const struct mapping_record *record, const char *build_id)
{
	struct binary *kernel = NULL;
	uint64_t slide;

	if (!find_slide(record, symbols->text, symbols->stext, &slide) || (slide && !*build_id))
		return false;
	vector_each(region, &symbols->regions) {
		if (region->binary->kind != BINARY_KERNEL)
			continue;
		kernel = region->binary;
		vector_push(&map->regions,
			    { region->start + slide, region->end + slide, region->base, kernel });
	}
	if (kernel && *build_id) {
		free(kernel->build_id);
		kernel->build_id = must_strdup(build_id);
	}
	return kernel;
}

/* For the kernel's code, and for its names when no list of symbols has them. */
static bool add_vmlinux(const struct recorded_machine *machine, struct kernel_map *map,
			const struct mapping_record *record)
{
	const char *build_id = build_id_of(machine, record);
	struct elf_file *file =
		record->offset || record->start
			? vmlinux_find((struct vmlinux_search){
				  .build_id = build_id,
				  .path = machine->vmlinux,
				  .root = machine->symfs,
				  .release = property_find(&machine->file->properties, "kernel"),
			  })
			: NULL;
	uint64_t slide;

	if (!file || !find_slide(record, elf_symbol_value(file, "_text"),
				 elf_symbol_value(file, "_stext"), &slide)) {
		elf_file_destroy(file);
		return false;
	}
	struct binary *kernel = *vector_push(&map->binaries, vmlinux_binary(file, build_id));
	const GElf_Phdr *text = elf_file_segment_at(file, kernel->origin);
	uint64_t start = kernel->origin + slide;

	vector_push(&map->regions, { start, start + text->p_memsz, kernel->origin, kernel });
	return true;
}

/* As kallsyms has it: "/lib/modules/6.1/snd-hda.ko.xz" is "[snd_hda]". */
static char *module_name(const char *path)
{
	const char *base = text_base_name(path);
	char *name = *base == '[' ? must_strdup(base)
				  : must_format("[%.*s]", (int)strcspn(base, "."), base);

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static bool add_module_symbols(struct kernel_map *map, const struct kernel_map *symbols,
			       const struct mapping_record *record, const char *name)
{
	size_t before = map->regions.count;

	vector_each(region, &symbols->regions)
		if (!strcmp(region->binary->path, name) &&
		    region->start - record->start < record->size)
			vector_push(&map->regions, *region);
	return map->regions.count > before;
}

static void read_kernel(void *context, struct kernel_map *map)
{
	struct recorded_machine *machine = context;
	struct kernel_map symbols = { 0 };
	bool has_vmlinux = false;

	machine->kernel_mappings_read = machine->kernel_mappings.count;
	machine->kernel_reads++;
	vector_each(record, &machine->kernel_mappings)
		if (is_kernel_image(record) && !symbols.regions.count)
			read_symbols(machine, build_id_of(machine, record), &symbols);
	vector_each(record, &machine->kernel_mappings)
		if (is_kernel_image(record) && !has_vmlinux &&
		    (machine->needs_code || !symbols.regions.count))
			has_vmlinux = add_vmlinux(machine, map, record);
	vector_each(record, &machine->kernel_mappings) {
		bool is_image = is_kernel_image(record);
		AUTO_FREE char *name =
			is_image ? must_strdup(KERNEL_NAME) : module_name(record->path);

		if (is_image ? has_vmlinux || add_kernel_symbols(map, &symbols, record,
								 build_id_of(machine, record))
			     : is_from_this_boot(machine) &&
				       add_module_symbols(map, &symbols, record, name))
			continue;
		struct binary *nameless = binary_create(is_image ? BINARY_KERNEL : BINARY_MODULE,
							name, build_id_of(machine, record), NULL);

		nameless->functions_read = true;
		vector_push(&map->binaries, nameless);
		vector_push(&map->regions,
			    { record->start, record->start + record->size, 0, nameless });
	}
	vector_each(binary, &symbols.binaries)
		vector_push(&map->binaries, *binary);
	vector_free(&symbols.binaries);
	vector_free(&symbols.regions);
}

/* perf inject writes each mapping just before its first sample. */
static bool has_new_kernel_mappings(void *context)
{
	const struct recorded_machine *machine = context;

	return machine->kernel_mappings.count > machine->kernel_mappings_read &&
	       machine->kernel_reads < MOST_KERNEL_READS;
}

static struct jit_source find_jit_map(void *context, uint32_t pid, uint64_t mapped_at)
{
	const struct recorded_machine *machine = context;

	(void)mapped_at;
	return (struct jit_source){
		.folder = is_from_this_boot(machine)
				  ? open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC)
				  : -1,
		.pid = pid,
		.owner = geteuid(),
		.not_before = boot_time(),
		.born_by = machine->file->written_by,
	};
}

/* The process may have run on. Or a later one with its pid has started the same file afresh. */
static struct jit_dump_file open_jit_dump(void *context, const struct mapping_record *record)
{
	const struct recorded_machine *machine = context;
	uint64_t written_by = machine->file->written_by;
	struct stat status;

	if (says_host(machine) && !says_this_host(machine))
		return (struct jit_dump_file){ .fd = -1 };
	AUTO(close_fd) int fd = file_open_regular(record->path);

	if (fd < 0 || fstat(fd, &status) || !is_same_inode(machine, record, fd, &status))
		return (struct jit_dump_file){ .fd = -1 };
	if (timespec_ns(status.st_mtim) <= written_by)
		return (struct jit_dump_file){ .fd = take_fd(&fd) };
	return (struct jit_dump_file){ is_from_this_boot(machine) ? take_fd(&fd) : -1,
				       now_ns() - (clock_ns(CLOCK_REALTIME) - written_by) };
}

struct binary_source recorded_machine_binaries(struct recorded_machine *machine)
{
	return (struct binary_source){ machine,
				       open_binary,
				       { machine, read_kernel, has_new_kernel_mappings },
				       .find_jit_map = find_jit_map,
				       .open_jit_dump = open_jit_dump };
}
