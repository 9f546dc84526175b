#include "report/binaries/code_copies.h"

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/binary/kernel/kallsyms.h"
#include "format/prec/excerpt_codec.h"

#define BTF_FOLDER "/sys/kernel/btf/"

/* Each takes a descriptor and its own BTF, and a fleet's later ones add few functions. */
enum {
	MOST_COPIES = 256,
	MOST_COPIES_OF_ONE = 32,
};

void code_copies_free(struct code_copies *copies)
{
	vector_each(copy, &copies->all) {
		debug_info_destroy(copy->debug_info);
		binary_destroy(copy->binary);
		jit_lines_free(&copy->lines);
	}
	vector_free(&copies->all);
}

static struct code_copy *copy_for(struct code_copies *copies, const struct excerpt_subject *subject)
{
	enum binary_kind kind = strcmp(subject->path, KERNEL_NAME) ? BINARY_MODULE : BINARY_KERNEL;

	kind = text_starts_with(subject->path, JIT_PREFIX) ? BINARY_ANONYMOUS : kind;
	size_t others = 0;

	vector_each(copy, &copies->all) {
		if (strcmp(copy->binary->path, subject->path) ||
		    strcmp(copy->binary->build_id, subject->build_id))
			continue;
		if (copy->binary->origin == subject->origin)
			return copy;
		others++;
	}
	if (others == MOST_COPIES_OF_ONE ||
	    copies->all.count >= (kind == BINARY_ANONYMOUS ? MOST_COPIES / 2 : MOST_COPIES))
		return NULL;
	return vector_push(&copies->all, { .id = NO_ID, .binary = excerpt_binary(kind, subject) });
}

/* In a live stream, an excerpt may be seen before the batch that first names its binary. */
static void find_in_catalog(struct code_copy *copy, const struct catalog *catalog)
{
	if (copy->id == NO_ID)
		copy->id = catalog_find_binary(
			catalog, string_table_find(&catalog->strings, copy->binary->path),
			string_table_find(&catalog->strings, copy->binary->build_id));
}

void code_copies_update(struct code_copies *copies, const struct profile *profile)
{
	AUTO(table_codec_free) struct table_codec codec = { 0 };
	size_t first = copies->excerpts_read;

	for (size_t i = first; i < profile->excerpts.count; i++) {
		const byte_buffer *payload = &profile->excerpts.at[i];
		AUTO(excerpt_free) struct excerpt excerpt = { 0 };

		if (error_discard(excerpt_decode(&codec, payload->at, payload->count, &excerpt)))
			continue;
		struct code_copy *copy = copy_for(copies, excerpt.subjects.at);

		if (!copy)
			continue;
		excerpt_add_to(copy->binary, &excerpt);
		jit_lines_add(&copy->lines, &excerpt);
	}
	copies->excerpts_read = profile->excerpts.count;
	vector_each(copy, &copies->all) {
		find_in_catalog(copy, &profile->catalog);
		if (first == copies->excerpts_read)
			continue;
		excerpt_finish_binary(copy->binary);
		jit_lines_finish(&copy->lines);
	}
}

/* A JIT compiler may have had several functions there. */
static bool is_contested(const struct elf_file *file, const GElf_Phdr *piece, uint64_t address)
{
	AUTO_FREE char *one = must_calloc(2, piece->p_filesz);
	char *another = one + piece->p_filesz;

	vector_each(other, &file->segments)
		if (other != piece && address - other->p_vaddr < other->p_filesz &&
		    (other->p_vaddr != piece->p_vaddr || other->p_filesz != piece->p_filesz ||
		     !file_read_at(file->fd, one, piece->p_filesz, piece->p_offset) ||
		     !file_read_at(file->fd, another, piece->p_filesz, other->p_offset) ||
		     memcmp(one, another, piece->p_filesz) != 0))
			return true;
	return false;
}

uint32_t code_copies_find(const struct code_copies *copies, uint32_t id, uint64_t address)
{
	uint32_t first = NO_ID;

	for (uint32_t i = 0; i < copies->all.count; i++) {
		const struct binary *binary = copies->all.at[i].binary;

		if (copies->all.at[i].id != id || !binary->file)
			continue;
		const GElf_Phdr *piece =
			elf_file_segment_at(binary->file, address + binary->origin);

		if (piece && piece->p_filesz)
			return binary->kind == BINARY_ANONYMOUS &&
					       is_contested(binary->file, piece, address)
				       ? NO_ID
				       : i;
		first = MIN(first, i);
	}
	return first;
}

const struct jit_lines *code_copies_lines(const struct code_copies *copies, uint32_t id)
{
	vector_each(copy, &copies->all)
		if (copy->id == id)
			return &copy->lines;
	return NULL;
}

struct debug_info *running_kernel_types(struct binary *binary, uint32_t id)
{
	AUTO_FREE char *running = kernel_build_id("", binary->path);

	if (!*running || strcmp(running, binary->build_id))
		return NULL;
	if (binary->kind == BINARY_KERNEL)
		return debug_info_open_btf(binary, id, BTF_FOLDER "vmlinux", NULL);
	AUTO_FREE char *path = must_format(BTF_FOLDER "%.*s", (int)strcspn(binary->path + 1, "]/"),
					   binary->path + 1);

	return debug_info_open_btf(binary, id, path, BTF_FOLDER "vmlinux");
}
