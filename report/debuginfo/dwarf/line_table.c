/* See "Line Number Information", section 6.2 of DWARF 5. */
#include "report/debuginfo/dwarf/line_table.h"

#include <dwarf.h>

enum {
	BYTES_A_ROW = 8 /* of the program, in optimised code */
};

struct line_header {
	size_t offset_size;
	uint16_t version;
	uint8_t instruction_length;
	int8_t line_base;
	uint8_t line_range;
	uint8_t opcode_base;
	const uint8_t *operand_counts; /* of the standard opcodes, from 1 */
	struct cursor lists;	       /* of directories and files */
	struct cursor program;
};

/* A run of rows in order of address. The last is at its end. */
struct sequence {
	uint64_t start;
	size_t first;
	size_t count;
};

static struct cursor take_block(struct cursor *table, uint64_t size)
{
	const void *bytes = cursor_bytes(table, size);

	return cursor_over(bytes, bytes ? size : 0);
}

static bool read_header(struct cursor section, struct line_header *header)
{
	struct cursor table = take_contribution(&section, &header->offset_size);

	header->version = cursor_u16(&table);
	cursor_bytes(&table, header->version >= 5 ? 2 : 0); /* sizes of addresses and segments */
	struct cursor rest = take_block(&table, cursor_uint(&table, header->offset_size));

	header->instruction_length = cursor_u8(&rest);
	cursor_bytes(&rest, header->version >= 4 ? 2 : 1); /* VLIW operations; default_is_stmt */
	header->line_base = (int8_t)cursor_u8(&rest);
	header->line_range = cursor_u8(&rest);
	header->opcode_base = cursor_u8(&rest);
	header->operand_counts = cursor_bytes(&rest, header->opcode_base - (uint64_t)1);
	header->lists = rest;
	header->program = table;
	return !rest.failed && header->version >= 2 && header->version <= 5 && header->line_range;
}

static void run_standard_opcode(struct line_header *header, uint8_t opcode, struct line_row *row)
{
	struct cursor *in = &header->program;

	switch (opcode) {
	case DW_LNS_advance_pc:
		row->address += cursor_varint(in) * header->instruction_length;
		break;
	case DW_LNS_const_add_pc:
		row->address += (uint64_t)((UINT8_MAX - header->opcode_base) / header->line_range) *
				header->instruction_length;
		break;
	case DW_LNS_fixed_advance_pc:
		row->address += cursor_u16(in);
		break;
	case DW_LNS_advance_line:
		row->line += (uint32_t)cursor_signed_varint(in);
		break;
	case DW_LNS_set_file:
		row->file = cursor_varint(in);
		break;
	case DW_LNS_set_column:
		row->column = cursor_varint(in);
		break;
	default:
		for (int i = 0; i < header->operand_counts[opcode - 1]; i++)
			cursor_varint(in);
	}
}

/* Of several rows at one address, the last counts. Addresses never fall within a sequence. */
static ALWAYS_INLINE void add_row(line_row_vector *rows, size_t first, struct line_row row)
{
	if (rows->count == first || row.address > vector_last(rows).address)
		vector_push(rows, row);
	else if (row.address == vector_last(rows).address)
		vector_last(rows) = row;
}

/* False if the program has no whole sequence left. */
static bool read_sequence(struct line_header *header, line_row_vector *rows)
{
	struct cursor *in = &header->program;
	struct line_row row = { .file = 1, .line = 1 };
	size_t first = rows->count;

	while (cursor_left(in) && !in->failed) {
		uint8_t opcode = cursor_u8(in);

		if (opcode >= header->opcode_base) {
			opcode -= header->opcode_base;
			row.address += (uint64_t)(opcode / header->line_range) *
				       header->instruction_length;
			row.line += header->line_base + opcode % header->line_range;
			add_row(rows, first, row);
		} else if (opcode == DW_LNS_copy) {
			add_row(rows, first, row);
		} else if (opcode) {
			run_standard_opcode(header, opcode, &row);
		} else {
			struct cursor extended = cursor_block(in);

			opcode = cursor_u8(&extended);
			if (opcode == DW_LNE_set_address)
				row.address =
					cursor_uint(&extended, MIN(cursor_left(&extended), 8));
			if (opcode == DW_LNE_end_sequence) {
				add_row(rows, first, (struct line_row){ .address = row.address });
				return true;
			}
		}
	}
	return false;
}

static int compare_sequences(const void *left, const void *right)
{
	const struct sequence *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->first, b->first);
}

void line_table_read(struct cursor table, line_row_vector *rows)
{
	AUTO_VECTOR VECTOR(struct sequence) sequences = { 0 };
	AUTO_VECTOR line_row_vector all = { 0 };
	struct line_header header;

	if (!read_header(table, &header))
		return;
	vector_reserve(&all, cursor_left(&header.program) / BYTES_A_ROW);
	for (size_t first = 0; read_sequence(&header, &all); first = all.count)
		if (!address_is_tombstone(all.at[first].address))
			vector_push(&sequences,
				    { all.at[first].address, first, all.count - first });
	vector_sort(&sequences, compare_sequences);
	vector_reserve(rows, all.count);
	vector_each(sequence, &sequences) {
		if (rows->count && sequence->start < vector_last(rows).address)
			continue;
		/* It may start where the last one ends. */
		rows->count -= rows->count && sequence->start == vector_last(rows).address;
		memcpy(rows->at + rows->count, all.at + sequence->first,
		       sequence->count * sizeof(*all.at));
		rows->count += sequence->count;
	}
}

void line_table_list_sequences(struct cursor table, range_vector *ranges)
{
	AUTO_VECTOR line_row_vector rows = { 0 };
	struct line_header header;

	if (!read_header(table, &header))
		return;
	for (; read_sequence(&header, &rows); rows.count = 0)
		if (!address_is_tombstone(rows.at->address))
			vector_push(ranges, { rows.at->address, vector_last(&rows).address });
}

/* NULL if the form is not one for a path, or the string is out of bounds. */
static const char *path_at(struct cursor value, uint64_t form, size_t offset_size,
			   const struct line_strings *strings)
{
	struct cursor text = value;

	if (form == DW_FORM_line_strp || form == DW_FORM_strp) {
		text = form == DW_FORM_strp ? strings->general : strings->own;
		cursor_bytes(&text, cursor_uint(&value, offset_size));
	} else if (form != DW_FORM_string) {
		return NULL;
	}
	const char *path = cursor_string(&text);

	return text.failed ? NULL : path;
}

static const char *folder_at(const line_file_vector *folders, uint64_t index)
{
	return index < folders->count ? folders->at[index].name : NULL;
}

static const uint8_t *digest_at(struct cursor value)
{
	static const uint8_t unknown[DIGEST_SIZE];
	const uint8_t *digest = cursor_bytes(&value, DIGEST_SIZE);

	return digest && memcmp(digest, unknown, DIGEST_SIZE) ? digest : NULL;
}

/* Reads the list of directories of DWARF 5, or that of files. */
static void read_entries(struct line_header *header, const struct line_strings *strings,
			 const line_file_vector *folders, line_file_vector *entries)
{
	struct cursor *in = &header->lists;
	uint8_t fields = cursor_u8(in);
	struct cursor layout = *in;

	for (int i = 0; i < 2 * fields; i++)
		cursor_varint(in);
	uint64_t count = cursor_varint(in);

	for (count = MIN(count, cursor_left(in)); count && !in->failed; count--) {
		struct cursor field = layout;
		struct line_file entry = { 0 };

		for (int i = 0; i < fields; i++) {
			uint64_t content = cursor_varint(&field), form = cursor_varint(&field);
			struct cursor value = *in;

			form_skip(in, form, (struct form_sizes){ .offset = header->offset_size });
			if (content == DW_LNCT_path)
				entry.name = path_at(value, form, header->offset_size, strings);
			else if (content == DW_LNCT_MD5 && form == DW_FORM_data16)
				entry.digest = digest_at(value);
			else if (content == DW_LNCT_directory_index)
				entry.folder = folder_at(
					folders,
					form == DW_FORM_udata
						? cursor_varint(&value)
						: cursor_uint(&value, MIN(in->at - value.at, 8)));
		}
		vector_push(entries, entry);
	}
}

void line_table_read_files(struct cursor table, const struct line_strings *strings,
			   const char *folder, line_file_vector *files)
{
	AUTO_VECTOR line_file_vector folders = { 0 };
	struct line_header header;
	struct cursor *in = &header.lists;

	if (!read_header(table, &header))
		return;
	if (header.version == 5) {
		read_entries(&header, strings, &(line_file_vector){ 0 }, &folders);
		read_entries(&header, strings, &folders, files);
		return;
	}
	/* Before DWARF 5, both lists count from 1. */
	vector_push(&folders, { .name = folder });
	vector_push(files, { 0 });
	for (const char *name; *(name = cursor_string(in));)
		vector_push(&folders, { .name = name });
	for (const char *name; *(name = cursor_string(in));) {
		vector_push(files, { folder_at(&folders, cursor_varint(in)), name, NULL });
		cursor_varint(in); /* the time */
		cursor_varint(in); /* the size */
	}
}
