#include "common/binary/binary.h"

#include <fcntl.h>
#include <sys/auxv.h>

#include "common/base/files.h"
#include "common/binary/debug_file.h"
#include "common/binary/elf_symbols.h"
#include "common/binary/go_module.h"
#include "common/binary/plt.h"

struct binary *binary_create(enum binary_kind kind, const char *path, const char *build_id,
			     struct elf_file *file)
{
	struct binary *binary = NEW(struct binary);

	binary->kind = kind;
	binary->path = must_strdup(path);
	binary->build_id = file ? elf_file_identity(file) : must_strdup(build_id);
	binary->file = file;
	binary->access = file ? file->access : ELF_COPIED;
	return binary;
}

void binary_destroy(struct binary *binary)
{
	if (!binary)
		return;
	symbol_table_free(&binary->functions);
	symbol_table_free(&binary->objects);
	vector_free(&binary->marks);
	vector_free(&binary->relocations);
	frame_table_free(&binary->eh_frame);
	frame_table_free(&binary->debug_frame);
	elf_file_destroy(binary->debug_file);
	if (!binary->is_running)
		elf_file_destroy(binary->file);
	free(binary->path);
	free(binary->host_path);
	free(binary->build_id);
	free(binary->root);
	free(binary);
}

struct elf_file *binary_debug_file(struct binary *binary)
{
	const char *roots[] = { binary->root, "" };

	if (binary->debug_file_sought)
		return binary->debug_file;
	for (size_t i = 0; i < ARRAY_SIZE(roots); i++)
		if (roots[i] && !binary->debug_file)
			binary->debug_file =
				debug_file_find(roots[i], binary->path, binary->build_id,
						binary->file, binary->access);
	binary->debug_file_sought = true;
	return binary->debug_file;
}

static bool is_by_folding_linker(const struct elf_file *file)
{
	for (struct cursor in = elf_file_section_bytes(file, ".comment", NULL); cursor_left(&in);) {
		const char *tool = cursor_string(&in);

		if (strstr(tool, "LLD") || strstr(tool, "mold"))
			return true;
	}
	return elf_file_is_by_gold(file);
}

bool binary_may_be_folded(struct binary *binary)
{
	if (!binary->linker_sought && binary->kind == BINARY_FILE && binary->file) {
		const struct elf_file *file =
			elf_file_section(binary->file, ".symtab", &(GElf_Shdr){ 0 })
				? binary->file
				: binary_debug_file(binary);

		binary->may_be_folded = file && is_by_folding_linker(file);
	}
	binary->linker_sought = true;
	return binary->may_be_folded;
}

const struct go_table *binary_go_table(struct binary *binary)
{
	if (!binary->go_table_sought && binary->file && binary->kind == BINARY_FILE)
		go_module_find_table(binary->file, &binary->go_table);
	binary->go_table_sought = true;
	return &binary->go_table;
}

/* Where its own branches stop. An indirect jump may lead anywhere in it. */
static uint64_t end_of_code(const struct binary *binary, const struct symbol *function)
{
	uint64_t address = function->start, farthest = address;

	for (struct instruction at; address < function->end &&
				    binary_decode(binary, address, &at) &&
				    at.flow != FLOW_INDIRECT_JUMP;) {
		address = instruction_end(&at);
		if ((at.flow == FLOW_BRANCH || at.flow == FLOW_JUMP) &&
		    (uint64_t)at.immediate < function->end)
			farthest = MAX(farthest, (uint64_t)at.immediate);
		if (!instruction_falls_through(&at) && address > farthest)
			return MIN(address, function->end);
	}
	return function->end;
}

static void read_functions(struct binary *binary, struct symbol_table *table)
{
	/* libelf keeps each section that it has copied, until the handle is closed. */
	AUTO(elf_file_destroy_at)
	struct elf_file *again =
		binary->file && binary->access == ELF_COPIED
			? elf_file_from_fd(fcntl(binary->file->fd, F_DUPFD_CLOEXEC, 0),
					   binary->file->path, ELF_COPIED)
			: NULL;
	const struct elf_file *file = again ?: binary->file;

	if (!file || !elf_symbols_read(file, ".symtab", SYMBOLS_OF_CODE, table)) {
		AUTO(elf_file_destroy_at)
		struct elf_file *mini =
			file && !binary_debug_file(binary) ? debug_file_unpack_mini(file) : NULL;

		if (mini || binary_debug_file(binary))
			elf_symbols_read(mini ?: binary->debug_file, ".symtab", SYMBOLS_OF_CODE,
					 table);
	}
	if (!table->symbols.count)
		go_table_read_functions(binary_go_table(binary), table);
	bool has_only_exports = !table->symbols.count;

	if (file) {
		elf_symbols_read(file, ".dynsym", SYMBOLS_OF_CODE, table);
		elf_symbols_read_extents(file, table);
	}
	symbol_table_finish(table);
	/* An export with no size, as musl's memset is, would cover the nameless code behind it. */
	vector_each(function, &table->symbols)
		if (has_only_exports && !function->sized)
			function->end = end_of_code(binary, function);
	if (file)
		plt_name_stubs(file, table);
	if (file && !elf_file_is_unchanged(binary->file))
		symbol_table_free(table);
}

const struct symbol_table *binary_functions(struct binary *binary)
{
	if (!binary->functions_read) {
		read_functions(binary, &binary->functions);
		binary->functions_read = true;
	}
	return &binary->functions;
}

const struct symbol *binary_function_at(struct binary *binary, uint64_t address)
{
	const struct symbol *own = symbol_table_find(binary_functions(binary), address);

	return own || !binary->kernel ? own : binary_function_at(binary->kernel, address);
}

static void read_objects(struct binary *binary, struct symbol_table *table)
{
	const struct elf_file *file = binary->file;

	if (!(file && elf_symbols_read(file, ".symtab", SYMBOLS_OF_DATA, table)) &&
	    binary_debug_file(binary))
		elf_symbols_read(binary->debug_file, ".symtab", SYMBOLS_OF_DATA, table);
	if (file)
		elf_symbols_read(file, ".dynsym", SYMBOLS_OF_DATA, table);
	symbol_table_finish(table);
}

const struct symbol_table *binary_objects(struct binary *binary)
{
	if (!binary->objects_read) {
		read_objects(binary, &binary->objects);
		binary->objects_read = true;
	}
	return &binary->objects;
}

bool binary_read_code(const struct binary *binary, uint64_t address, void *bytes, size_t size)
{
	const struct elf_file *file = binary->file;

	return file && file->arch->decode && elf_file_read(file, address, bytes, size) &&
	       (binary->is_running || elf_file_is_unchanged(file));
}

bool binary_decode(const struct binary *binary, uint64_t address, struct instruction *ret)
{
	const GElf_Phdr *segment = binary->file ? elf_file_segment_at(binary->file, address) : NULL;
	uint8_t code[MAX_INSTRUCTION_LENGTH];
	size_t size =
		segment ? MIN(sizeof(code), segment->p_vaddr + segment->p_filesz - address) : 0;

	return binary_read_code(binary, address, code, size) &&
	       binary->file->arch->decode(code, size, address, ret);
}

bool binary_frame_entry(struct binary *binary, uint64_t address, struct frame_entry *ret)
{
	if (!binary->eh_frame_sought)
		frame_table_open_eh(&binary->eh_frame, binary->file);
	binary->eh_frame_sought = true;
	if (frame_table_find(&binary->eh_frame, address, ret))
		return true;
	if (!binary->debug_frame_sought &&
	    !frame_table_open_debug(&binary->debug_frame, binary->file))
		frame_table_open_debug(&binary->debug_frame, binary_debug_file(binary));
	binary->debug_frame_sought = true;
	return frame_table_find(&binary->debug_frame, address, ret);
}

const relocation_vector *binary_relocations(struct binary *binary)
{
	if (binary->relocations_read)
		return &binary->relocations;
	if (binary->file && !binary_is_kernel(binary->kind))
		relocations_read(binary->file, true, &binary->relocations);
	binary->relocations_read = true;
	return &binary->relocations;
}

void binary_read_tables(struct binary *binary)
{
	binary_functions(binary);
	binary_objects(binary);
	binary_relocations(binary);
}

const struct relocation *binary_relocation(struct binary *binary, uint64_t address)
{
	return relocations_find(binary_relocations(binary), address);
}

bool binary_read_pointer(struct binary *binary, uint64_t address, uint64_t *ret)
{
	const struct relocation *relocation = binary_relocation(binary, address);

	if (!relocation)
		return binary->file && elf_file_read(binary->file, address, ret, sizeof(*ret));
	*ret = relocation->symbol_value + relocation->addend;
	if (relocation->kind == RELOCATION_RELATIVE)
		return true;
	return relocation->is_defined && (relocation->kind == RELOCATION_ABSOLUTE ||
					  relocation->kind == RELOCATION_GOT_ENTRY);
}

bool binary_read_got(struct binary *binary, uint64_t address, uint64_t *ret)
{
	return binary->file && elf_file_in_got(binary->file, address) &&
	       binary_read_pointer(binary, address, ret);
}

struct elf_file *binary_own_vdso(void)
{
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

	if (!image)
		return NULL;
	/* The section headers come last. */
	size_t size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;

	return elf_file_from_fd(file_from_memory(image, size), "[vdso]", ELF_COPIED);
}
