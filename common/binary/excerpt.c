#include "common/binary/excerpt.h"

#include "common/base/files.h"

void excerpt_free(struct excerpt *excerpt)
{
	arena_free(&excerpt->strings);
	vector_free(&excerpt->subjects);
	vector_free(&excerpt->pieces);
	vector_free(&excerpt->bytes);
	vector_free(&excerpt->symbols);
	vector_free(&excerpt->marks);
	vector_free(&excerpt->lines);
}

struct binary *excerpt_binary(const struct arch *arch, enum binary_kind kind,
			      const struct excerpt_subject *subject)
{
	const Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_EXEC,
		.e_machine = arch->elf_machine,
		.e_version = EV_CURRENT,
		.e_ehsize = sizeof(header),
	};
	struct binary *binary = binary_create(kind, subject->path, subject->build_id, NULL);

	binary->file = elf_file_from_fd(file_from_memory(&header, sizeof(header)), subject->path,
					ELF_COPIED);
	binary->origin = subject->origin;
	binary->functions_read = binary->objects_read = binary->marks_read = true;
	/* A debug file would have the addresses as linked. */
	binary->debug_file_sought = true;
	return binary;
}

static void add_code(struct elf_file *file, const struct excerpt *excerpt)
{
	uint64_t offset = file->status.st_size;
	ssize_t written = pwrite(file->fd, excerpt->bytes.at, excerpt->bytes.count, offset);

	if (fstat(file->fd, &file->status) || written != (ssize_t)excerpt->bytes.count)
		return;
	vector_each(piece, &excerpt->pieces) {
		vector_push(&file->segments, { .p_type = PT_LOAD,
					       .p_flags = PF_R | PF_X,
					       .p_offset = offset,
					       .p_vaddr = piece->start,
					       .p_filesz = piece->size,
					       .p_memsz = piece->size });
		offset += piece->size;
	}
}

static void add_names(struct binary *binary, const struct excerpt *excerpt)
{
	vector_each(symbol, &excerpt->symbols)
		symbol_table_add(symbol->is_variable ? &binary->objects : &binary->functions,
				 (struct symbol){ .start = symbol->start,
						  .end = symbol->start + symbol->size,
						  .name = symbol->name,
						  .binding = symbol->binding });
	vector_each(mark, &excerpt->marks)
		vector_push(&binary->marks, { .address = mark->address,
					      .target = mark->address + mark->distance,
					      .kind = mark->kind });
}

/* A last segment with no contents stands for all the rest, where the variables are. */
static bool has_last_segment(const struct elf_file *file)
{
	return file->segments.count && vector_last(&file->segments).p_memsz == UINT64_MAX;
}

void excerpt_add_to(struct binary *binary, const struct excerpt *excerpt)
{
	if (!binary->file)
		return;
	binary->file->segments.count -= has_last_segment(binary->file);
	add_code(binary->file, excerpt);
	add_names(binary, excerpt);
}

void excerpt_finish_binary(struct binary *binary)
{
	if (binary->file && !has_last_segment(binary->file))
		vector_push(&binary->file->segments, { .p_type = PT_LOAD, .p_memsz = UINT64_MAX });
	symbol_table_finish(&binary->functions);
	symbol_table_finish(&binary->objects);
	vector_sort(&binary->marks, compare_u64);
}
