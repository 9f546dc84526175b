#include "report/code/kernel_copies.h"

#include "common/base/text.h"
#include "common/binary/kallsyms.h"
#include "format/prec/excerpt_codec.h"

#define BTF_FOLDER "/sys/kernel/btf/"

void kernel_copies_free(struct kernel_copies *copies)
{
	vector_each(copy, &copies->all) {
		debug_info_destroy(copy->debug_info);
		binary_destroy(copy->binary);
	}
	vector_free(&copies->all);
}

static struct binary *copy_for(struct kernel_copies *copies, const struct catalog *catalog,
			       const struct excerpt_subject *subject)
{
	uint32_t id =
		catalog_find_binary(catalog, string_table_find(&catalog->strings, subject->path),
				    string_table_find(&catalog->strings, subject->build_id));

	if (id == NO_ID || !binary_is_kernel(catalog->binaries.at[id].kind))
		return NULL;
	vector_each(copy, &copies->all)
		if (copy->id == id && copy->binary->origin == subject->origin)
			return copy->binary;
	return vector_push(&copies->all,
			   { .id = id,
			     .binary = excerpt_binary(catalog->binaries.at[id].kind, subject) })
		->binary;
}

void kernel_copies_update(struct kernel_copies *copies, const struct profile *profile)
{
	AUTO(table_codec_free) struct table_codec codec = { 0 };
	size_t first = copies->excerpts_read;

	for (size_t i = first; i < profile->excerpts.count; i++) {
		const byte_buffer *payload = &profile->excerpts.at[i];
		AUTO(excerpt_free) struct excerpt excerpt = { 0 };

		if (error_discard(excerpt_decode(&codec, payload->at, payload->count, &excerpt)))
			continue;
		struct binary *binary = copy_for(copies, &profile->catalog, excerpt.subjects.at);

		if (binary)
			excerpt_add_to(binary, &excerpt);
	}
	copies->excerpts_read = profile->excerpts.count;
	for (size_t i = 0; first < copies->excerpts_read && i < copies->all.count; i++)
		excerpt_finish_binary(copies->all.at[i].binary);
}

uint32_t kernel_copies_find(const struct kernel_copies *copies, uint32_t id, uint64_t address)
{
	uint32_t first = NO_ID;
	uint8_t byte;

	for (uint32_t i = 0; i < copies->all.count; i++) {
		const struct binary *binary = copies->all.at[i].binary;

		if (copies->all.at[i].id != id)
			continue;
		if (first == NO_ID) {
			first = i;
			continue;
		}
		if (binary_read_code(binary, address + binary->origin, &byte, 1))
			return i;
	}
	return first;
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
