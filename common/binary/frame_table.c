#include "common/binary/frame_table.h"

#include <dwarf.h>

#include "common/binary/compressed_sections.h"

enum {
	LONGEST_AUGMENTATION = 16
};

static uint64_t read_encoded(struct cursor *in, uint8_t encoding, size_t pointer_size)
{
	switch (encoding & 0x0f) {
	case DW_EH_PE_absptr:
		return cursor_uint(in, pointer_size);
	case DW_EH_PE_uleb128:
		return cursor_varint(in);
	case DW_EH_PE_sleb128:
		return cursor_signed_varint(in);
	case DW_EH_PE_udata2:
		return cursor_u16(in);
	case DW_EH_PE_sdata2:
		return (int16_t)cursor_u16(in);
	case DW_EH_PE_udata4:
		return cursor_u32(in);
	case DW_EH_PE_sdata4:
		return (int32_t)cursor_u32(in);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor_u64(in);
	default:
		cursor_fail(in);
		return 0;
	}
}

/* `start` is the address of the cursor's first byte. */
static uint64_t read_address(struct cursor *in, uint64_t start, uint8_t encoding,
			     size_t pointer_size)
{
	uint64_t base = (encoding & 0xf0) == DW_EH_PE_pcrel ? start + cursor_position(in) : 0;

	if (encoding & 0xf0 & ~DW_EH_PE_pcrel)
		cursor_fail(in);
	return base + read_encoded(in, encoding, pointer_size);
}

/* A file that has lost its section headers still has a segment that leads to the table. */
static void open_by_segment(struct frame_table *table, const struct elf_file *file)
{
	GElf_Phdr header = { 0 };
	uint8_t start[12];
	struct cursor in = cursor_over(start, sizeof(start));

	for (int i = 0; header.p_type != PT_GNU_EH_FRAME; i++)
		if (!gelf_getphdr(file->elf, i, &header))
			return;
	if (!elf_file_read(file, header.p_vaddr, start, sizeof(start)))
		return;
	uint8_t encoding = cursor_u32(&in) >> 8;

	table->address = read_address(&in, header.p_vaddr, encoding, table->pointer_size);
	const GElf_Phdr *segment = in.failed ? NULL : elf_file_segment_at(file, table->address);

	if (segment)
		table->bytes =
			elf_file_bytes(file, table->address,
				       segment->p_vaddr + segment->p_filesz - table->address);
}

void frame_table_open_eh(struct frame_table *table, const struct elf_file *file)
{
	table->pointer_size = gelf_getclass(file->elf) == ELFCLASS32 ? 4 : 8;
	table->bytes = elf_file_section_bytes(file, ".eh_frame", &table->address);
	if (!elf_file_has_sections(file))
		open_by_segment(table, file);
}

bool frame_table_open_debug(struct frame_table *table, const struct elf_file *file)
{
	GElf_Shdr header;
	Elf_Scn *section = file ? elf_file_section(file, ".debug_frame", &header) : NULL;

	if (!section ||
	    (header.sh_flags & SHF_COMPRESSED &&
	     (compressed_sections_are_excessive(file) || elf_compress(section, 0, 0) < 0)))
		return false;
	table->pointer_size = gelf_getclass(file->elf) == ELFCLASS32 ? 4 : 8;
	table->bytes = elf_file_section_bytes(file, ".debug_frame", NULL);
	table->is_debug_frame = true;
	return true;
}

void frame_table_free(struct frame_table *table)
{
	vector_free(&table->index);
}

struct record {
	struct cursor body; /* its positions are offsets in the table */
	bool is_common;
	uint64_t common_offset;
};

/* False at the end of the table. */
static bool read_record(const struct frame_table *table, uint64_t offset, struct record *ret)
{
	struct cursor in = table->bytes;

	if (offset >= cursor_left(&in))
		return false;
	cursor_bytes(&in, offset);
	uint64_t length = cursor_u32(&in);
	bool is_wide = length == UINT32_MAX;

	length = is_wide ? cursor_u64(&in) : length;
	if (!length || length > cursor_left(&in))
		return false;
	in.end = in.at + length;
	uint64_t here = cursor_position(&in), id = cursor_uint(&in, is_wide ? 8 : 4);

	*ret = table->is_debug_frame
		       ? (struct record){ in, id == (is_wide ? UINT64_MAX : UINT32_MAX), id }
		       : (struct record){ in, !id, here - id };
	return !in.failed;
}

static bool read_augmentation(const char *letters, struct cursor data, size_t pointer_size,
			      struct frame_common *common)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			common->encoding = cursor_u8(&data);
		else if (*letters == 'L')
			cursor_u8(&data);
		else if (*letters == 'P')
			read_encoded(&data, cursor_u8(&data), pointer_size);
		else if (*letters == 'S')
			common->is_signal_frame = true;
		else if (!common->has_augmentation_size)
			return false;
	}
	return !data.failed;
}

/* Neighbours mostly share it, so `common` may hold it already. */
static bool read_common(const struct frame_table *table, uint64_t offset,
			struct frame_common *common)
{
	struct record record;

	if (!read_record(table, offset, &record) || !record.is_common)
		return false;
	if (common->source == record.body.at)
		return true;
	struct cursor in = record.body;
	uint8_t version = cursor_u8(&in);

	if (!memchr(in.at, '\0', MIN(cursor_left(&in), LONGEST_AUGMENTATION)))
		return false;
	const char *letters = cursor_string(&in);

	*common = (struct frame_common){ .has_augmentation_size = *letters == 'z' };
	cursor_bytes(&in, version >= 4 ? 2 : 0);
	common->code_alignment = cursor_varint(&in);
	common->data_alignment = cursor_signed_varint(&in);
	common->return_column = version == 1 ? cursor_u8(&in) : cursor_varint(&in);
	struct cursor data =
		common->has_augmentation_size ? cursor_block(&in) : cursor_over(NULL, 0);

	common->instructions = in;
	if (read_augmentation(letters, data, table->pointer_size, common) && !in.failed)
		common->source = record.body.at;
	return common->source;
}

static bool read_entry(const struct frame_table *table, struct record record,
		       struct frame_entry *entry)
{
	struct cursor *in = &record.body;

	if (record.is_common || !read_common(table, record.common_offset, &entry->common))
		return false;
	entry->start =
		read_address(in, table->address, entry->common.encoding, table->pointer_size);
	entry->end = entry->start + read_encoded(in, entry->common.encoding, table->pointer_size);
	if (entry->common.has_augmentation_size)
		cursor_block(in);
	entry->instructions = *in;
	/* Linkers leave the entries of discarded functions at address 0. */
	return !in->failed && entry->start && entry->start < entry->end;
}

bool frame_table_next(const struct frame_table *table, size_t *offset, struct frame_entry *entry)
{
	for (struct record record; read_record(table, *offset, &record);) {
		entry->offset = *offset;
		*offset = record.body.end - record.body.start;
		if (read_entry(table, record, entry))
			return true;
	}
	return false;
}

bool frame_table_find(struct frame_table *table, uint64_t address, struct frame_entry *ret)
{
	*ret = (struct frame_entry){ 0 };
	if (!table->is_indexed) {
		for (size_t offset = 0; frame_table_next(table, &offset, ret);)
			vector_push(&table->index, { ret->start, ret->offset });
		vector_sort(&table->index, compare_u64);
		table->is_indexed = true;
	}
	size_t after = vector_partition_point(place, &table->index, place->start <= address);

	return after &&
	       frame_table_next(table, &(size_t){ table->index.at[after - 1].offset }, ret) &&
	       address < ret->end;
}
