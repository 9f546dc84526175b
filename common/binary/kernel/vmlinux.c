#include "common/binary/kernel/vmlinux.h"

#include <errno.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/binary/binary_search.h"
#include "common/binary/debug_file.h"
#include "common/binary/elf_symbols.h"

enum {
	PARAVIRT_SIZE = 16
};

/* Each starts with two addresses. Linux 5.13 dropped a field of padding, and 6.3 added flags. */
static const struct alternative_layout {
	size_t size;
	size_t lengths_at;
} alternative_layouts[] = { { 14, 12 }, { 12, 10 }, { 13, 10 } };

static struct address_range section_range(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;

	if (!elf_file_section(file, name, &header))
		return (struct address_range){ 0 };
	return (struct address_range){ header.sh_addr, header.sh_addr + header.sh_size };
}

static bool read_alternatives(const struct elf_file *file, struct alternative_layout layout,
			      code_mark_vector *marks)
{
	struct address_range replacements = section_range(file, ".altinstr_replacement");
	uint64_t address;
	struct cursor in = elf_file_section_bytes(file, ".altinstructions", &address);

	for (; cursor_left(&in) >= layout.size; address += layout.size) {
		const uint8_t *entry = cursor_bytes(&in, layout.size);
		int32_t distances[2];

		memcpy(distances, entry, sizeof(distances));
		const struct code_mark *mark =
			vector_push(marks, { .address = address + distances[0],
					     .target = address + 4 + distances[1],
					     .kind = MARK_REWRITTEN,
					     .size = entry[layout.lengths_at],
					     .target_size = entry[layout.lengths_at + 1] });

		if (!elf_file_segment_at(file, mark->address) || mark->target_size > mark->size ||
		    (mark->target_size && (mark->target < replacements.start ||
					   mark->target + mark->target_size > replacements.end)))
			return false;
	}
	return !cursor_left(&in);
}

/* Until Linux 6.8, which made alternatives of these. The last entry may lack its padding. */
static bool read_paravirt(const struct elf_file *file, code_mark_vector *marks)
{
	struct cursor in = elf_file_section_bytes(file, ".parainstructions", NULL);

	while (cursor_left(&in)) {
		size_t size = MIN(cursor_left(&in), PARAVIRT_SIZE);
		struct cursor entry = cursor_over(cursor_bytes(&in, size), size);
		struct code_mark mark = { .address = cursor_u64(&entry),
					  .kind = MARK_REWRITTEN,
					  .is_call = true };

		cursor_u8(&entry);
		mark.size = cursor_u8(&entry);
		if (entry.failed || !elf_file_segment_at(file, mark.address))
			return false;
		vector_push(marks, mark);
	}
	return true;
}

bool vmlinux_read_patches(const struct elf_file *file, code_mark_vector *marks)
{
	size_t before = marks->count;

	for (size_t i = 0; i < ARRAY_SIZE(alternative_layouts); i++) {
		if (read_alternatives(file, alternative_layouts[i], marks))
			return read_paravirt(file, marks);
		marks->count = before;
	}
	return false;
}

static struct error *check_contents(const struct elf_file *file)
{
	AUTO_VECTOR code_mark_vector marks = { 0 };
	GElf_Shdr header;
	uint64_t text = section_range(file, ".text").start;

	if (!is_kernel_address(text) || !elf_file_segment_at(file, text))
		return error_new("%s does not hold the code of a kernel", file->path);
	if (!file->arch->has_known_kernel)
		return error_new("%s can't be used: " UNKNOWN_KERNEL_REASON, file->path);
	if (!elf_file_section(file, ".symtab", &header))
		return error_new("%s has been stripped of its symbols\n"
				 "use the vmlinux of the kernel's debug package",
				 file->path);
	if (!vmlinux_read_patches(file, &marks))
		return error_new("%s lists its boot-time patches in an unknown form, so its code "
				 "can't be trusted",
				 file->path);
	return NULL;
}

struct error *vmlinux_open(const char *path, struct elf_file **ret)
{
	if (access(path, R_OK))
		return error_from_errno(errno, "cannot open %s", path);
	AUTO(elf_file_destroy_at) struct elf_file *file = elf_file_open(path, ELF_COPIED);

	if (!file)
		return error_new("%s is not an ELF file\n"
				 "use the vmlinux of the kernel's debug package, not a vmlinuz",
				 path);
	TRY(check_contents(file));
	*ret = TAKE(file);
	return NULL;
}

struct elf_file *vmlinux_if_usable(struct elf_file *file)
{
	if (file && !error_discard(check_contents(file)))
		return file;
	elf_file_destroy(file);
	return NULL;
}

struct error *vmlinux_mismatch(const struct elf_file *file, const char *build_id, const char *whose)
{
	if (!*build_id)
		return error_new("%s can't be checked, as %s kernel has no known build-id\n"
				 "leave out --vmlinux",
				 file->path, whose);
	return error_new("%s is not %s kernel: its build-id is %s, not %s\n"
			 "use the vmlinux of that very build, or leave out --vmlinux",
			 file->path, whose, *file->build_id ? file->build_id : "missing", build_id);
}

/* Frees `path`, which may be NULL. */
static struct elf_file *try_path(const struct vmlinux_search *search, char *path)
{
	AUTO(elf_file_destroy_at)
	struct elf_file *file = path ? elf_file_open(path, search->access) : NULL;

	free(path);
	return file && elf_file_has_identity(file, search->build_id) ? vmlinux_if_usable(TAKE(file))
								     : NULL;
}

static struct elf_file *find_under(const char *root, struct vmlinux_search search)
{
	/* What comes before the release, and what after it. */
	static const char *const places[][2] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/boot/vmlinux-", "" },
		{ "/lib/modules/", "/build/vmlinux" },
	};
	struct elf_file *file = try_path(&search, debug_file_path(root, search.build_id));

	for (size_t i = 0; !file && search.release && i < ARRAY_SIZE(places); i++)
		file = try_path(&search, must_format("%s%s%s%s", root, places[i][0], search.release,
						     places[i][1]));
	return file;
}

struct elf_file *vmlinux_find(struct vmlinux_search search)
{
	const char *id = search.build_id;

	if (!identity_is_build_id(id))
		return NULL;
	struct elf_file *file = search.path ? try_path(&search, must_strdup(search.path)) : NULL;

	if (!file && search.root && *search.root)
		file = find_under(search.root, search);
	return file ?: find_under("", search) ?: try_path(&search, perf_cache_path(id, "elf"));
}

static void take_file(struct binary *binary, struct elf_file *file)
{
	binary->file = file;
	binary->origin = section_range(file, ".text").start;
	binary->is_unpatched = true;
	binary->tables = (struct kernel_tables){
		.switches = { elf_symbol_value(file, "__start___jump_table"),
			      elf_symbol_value(file, "__stop___jump_table") },
		.bugs = section_range(file, "__bug_table"),
		.faults = section_range(file, "__ex_table"),
	};
}

struct binary *vmlinux_binary(struct elf_file *file, const char *build_id)
{
	struct binary *binary = binary_create(BINARY_KERNEL, KERNEL_NAME, build_id, NULL);
	struct symbol_table *table = &binary->functions;
	size_t kept = 0;

	take_file(binary, file);
	elf_symbols_read(file, ".symtab", SYMBOLS_OF_CODE, table);
	/* Each thunk is a label in such an array, and its name tells its register. */
	vector_each(symbol, &table->symbols)
		if (!text_ends_with(symbol->name, "_thunk_array"))
			table->symbols.at[kept++] = *symbol;
	table->symbols.count = kept;
	symbol_table_finish(table);
	binary->functions_read = true;
	return binary;
}

void vmlinux_attach(struct kernel_map *map, struct elf_file *file)
{
	struct binary *kernel = kernel_map_kernel(map);
	uint64_t running = kernel->origin;

	take_file(kernel, file);
	uint64_t slide = running - kernel->origin;

	vector_each(symbol, &kernel->functions.symbols) {
		symbol->start -= slide;
		symbol->end -= slide;
	}
	vector_each(region, &map->regions)
		if (region->binary == kernel)
			region->base -= slide;
}
