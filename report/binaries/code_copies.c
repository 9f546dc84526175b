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
		vector_free(&copy->pieces);
	}
	vector_free(&copies->all);
}

static struct code_copy *copy_for(struct code_copies *copies, const struct arch *arch,
				  const struct excerpt_subject *subject, uint32_t recording)
{
	enum binary_kind kind = strcmp(subject->path, KERNEL_NAME) ? BINARY_MODULE : BINARY_KERNEL;

	kind = text_starts_with(subject->path, JIT_PREFIX) ? BINARY_ANONYMOUS : kind;
	size_t others = 0;

	vector_each(copy, &copies->all) {
		if (strcmp(copy->binary->path, subject->path) ||
		    strcmp(copy->binary->build_id, subject->build_id) ||
		    (kind == BINARY_ANONYMOUS && copy->recording != recording))
			continue;
		if (copy->binary->origin == subject->origin)
			return copy;
		others++;
	}
	if (others == MOST_COPIES_OF_ONE ||
	    copies->all.count >= (kind == BINARY_ANONYMOUS ? MOST_COPIES / 2 : MOST_COPIES))
		return NULL;
	return vector_push(&copies->all, { .id = NO_ID,
					   .recording = recording,
					   .binary = excerpt_binary(arch, kind, subject) });
}

/* In a live stream, an excerpt may be seen before the batch that first names its binary. */
static void find_in_catalog(struct code_copy *copy, const struct catalog *catalog)
{
	if (copy->id == NO_ID)
		copy->id = catalog_find_binary(
			catalog, string_table_find(&catalog->strings, copy->binary->path),
			string_table_find(&catalog->strings, copy->binary->build_id),
			copy->recording);
}

static int compare_pieces(const void *left, const void *right)
{
	return COMPARE(((const struct copied_piece *)left)->segment->p_vaddr,
		       ((const struct copied_piece *)right)->segment->p_vaddr);
}

static void index_pieces(struct code_copy *copy)
{
	uint64_t end = 0;

	copy->pieces.count = 0;
	if (!copy->binary->file)
		return;
	vector_each(segment, &copy->binary->file->segments)
		if (segment->p_filesz)
			vector_push(&copy->pieces, { .segment = segment });
	vector_sort(&copy->pieces, compare_pieces);
	vector_each(piece, &copy->pieces)
		piece->farthest_end = end =
			MAX(end, piece->segment->p_vaddr + piece->segment->p_filesz);
}

void code_copies_update(struct code_copies *copies, const struct profile *profile)
{
	AUTO(table_codec_free) struct table_codec codec = { 0 };
	size_t first = copies->excerpts_read;

	for (size_t i = first; i < profile->excerpts.count; i++) {
		const byte_buffer *payload = &profile->excerpts.at[i].payload;
		const struct recording *recording =
			&profile->recordings.at[profile->excerpts.at[i].recording];
		const struct arch *arch = arch_named(property_find(&recording->properties, "arch"));
		AUTO(excerpt_free) struct excerpt excerpt = { 0 };

		if (error_discard(excerpt_decode(&codec, payload->at, payload->count, &excerpt)))
			continue;
		struct code_copy *copy = copy_for(copies, arch, excerpt.subjects.at,
						  profile->excerpts.at[i].recording);

		if (!copy || binary_arch(copy->binary) != arch)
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
		index_pieces(copy);
	}
}

static bool are_alike(const struct elf_file *file, const GElf_Phdr *a, const GElf_Phdr *b)
{
	AUTO_FREE char *one = must_calloc(2, a->p_filesz);
	char *another = one + a->p_filesz;

	return a->p_vaddr == b->p_vaddr && a->p_filesz == b->p_filesz &&
	       file_read_at(file->fd, one, a->p_filesz, a->p_offset) &&
	       file_read_at(file->fd, another, a->p_filesz, b->p_offset) &&
	       !memcmp(one, another, a->p_filesz);
}

/* How many different pieces have the address: 0, 1, or 2 for more. Only a JIT compiler's differ. */
static int count_pieces(const struct code_copy *copy, uint64_t address)
{
	const GElf_Phdr *found = NULL;
	size_t i = vector_partition_point(piece, &copy->pieces, piece->segment->p_vaddr <= address);

	while (i-- && copy->pieces.at[i].farthest_end > address) {
		const GElf_Phdr *piece = copy->pieces.at[i].segment;

		if (address - piece->p_vaddr >= piece->p_filesz)
			continue;
		if (found && copy->binary->kind == BINARY_ANONYMOUS &&
		    !are_alike(copy->binary->file, found, piece))
			return 2;
		found = piece;
	}
	return found != NULL;
}

uint32_t code_copies_find(const struct code_copies *copies, uint32_t id, uint64_t address)
{
	uint32_t first = NO_ID;

	for (uint32_t i = 0; i < copies->all.count; i++) {
		const struct binary *binary = copies->all.at[i].binary;

		if (copies->all.at[i].id != id || !binary->file)
			continue;
		int pieces = count_pieces(&copies->all.at[i], address + binary->origin);

		if (pieces)
			return pieces == 1 ? i : NO_ID;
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
