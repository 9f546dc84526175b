#include "common/binary/go_module.h"

#include "common/binary/relocations.h"

/* The words of runtime.moduledata. A slice is an address, a length and a capacity. */
enum {
	MODULE_HEADER = 0,
	MODULE_NAMES = 1,
	MODULE_RECORDS = 13, /* the last part of the table */
	MODULE_TEXT = 22,
	MODULE_FUNCTION_DATA = 38, /* two later since Go 1.20 */
	MODULE_WORDS
};

enum {
	LONGEST_HEADER = 256 /* with its padding */
};

struct data_segment {
	const struct elf_file *file;
	const relocation_vector *relocations;
	struct cursor bytes;
	uint64_t address;
	size_t word;
};

static uint64_t number_at(const struct data_segment *data, size_t index)
{
	struct cursor in = data->bytes;

	cursor_bytes(&in, index * data->word);
	return cursor_uint(&in, data->word);
}

/* lld leaves the value of a pointer in its relocation alone. */
static uint64_t pointer_at(const struct data_segment *data, size_t index)
{
	const struct relocation *relocation =
		relocations_find(data->relocations, data->address + index * data->word);

	return relocation ? relocation->symbol_value + relocation->addend : number_at(data, index);
}

static bool read_module(const struct data_segment *data, size_t at, struct go_table *table)
{
	uint64_t names_size = number_at(data, at + MODULE_NAMES + 1);
	uint64_t records_size = number_at(data, at + MODULE_RECORDS + 1);

	if (!names_size || names_size != number_at(data, at + MODULE_NAMES + 2) || !records_size ||
	    records_size != number_at(data, at + MODULE_RECORDS + 2))
		return false;
	uint64_t start = pointer_at(data, at + MODULE_HEADER);
	uint64_t header_size = pointer_at(data, at + MODULE_NAMES) - start;
	uint64_t size = pointer_at(data, at + MODULE_RECORDS) + records_size - start;
	uint8_t magic[4];

	return header_size && header_size <= LONGEST_HEADER &&
	       elf_file_read(data->file, start, magic, sizeof(magic)) &&
	       !memcmp(magic + 1, "\xff\xff\xff", 3) &&
	       go_table_parse(table, elf_file_bytes(data->file, start, size),
			      pointer_at(data, at + MODULE_TEXT));
}

/* Nothing says where it ends, but the table often follows. */
static void find_function_data(const struct data_segment *data, size_t at, struct go_table *table)
{
	uint64_t start =
		pointer_at(data, at + MODULE_FUNCTION_DATA + (table->version >= 20 ? 2 : 0));
	uint64_t header = pointer_at(data, at + MODULE_HEADER);
	const GElf_Phdr *segment = elf_file_segment_at(data->file, start);

	if (segment)
		table->function_data = elf_file_bytes(
			data->file, start,
			MIN(header - start, segment->p_vaddr + segment->p_filesz - start));
}

bool go_module_is_marked(const struct elf_file *file)
{
	return elf_file_section(file, ".go.buildinfo", &(GElf_Shdr){ 0 });
}

void go_module_find_table(const struct elf_file *file, struct go_table *table)
{
	AUTO_VECTOR relocation_vector relocations = { 0 };

	if (elf_file_has_sections(file) && !go_module_is_marked(file))
		return;
	relocations_read(file, true, &relocations);
	vector_each(segment, &file->segments) {
		if (!(segment->p_flags & PF_W))
			continue;
		size_t word = gelf_getclass(file->elf) == ELFCLASS32 ? 4 : 8;
		uint64_t skipped = -segment->p_vaddr % word, start = segment->p_vaddr + skipped;
		struct data_segment data = {
			file, &relocations,
			elf_file_bytes(file, start, segment->p_filesz - skipped), start, word
		};

		for (size_t at = 0; at + MODULE_WORDS <= cursor_left(&data.bytes) / word; at++) {
			if (read_module(&data, at, table)) {
				find_function_data(&data, at, table);
				return;
			}
		}
	}
}
