/* See "Line Number Information", section 6.2 of DWARF 5. */
#include "report/debuginfo/dwarf/line_table.h"

#include <dwarf.h>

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

static bool read_header(struct cursor table, struct line_header *header)
{
	uint64_t length = cursor_u32(&table);

	header->offset_size = length == UINT32_MAX ? 8 : 4;
	table = take_block(&table, length == UINT32_MAX ? cursor_u64(&table) : length);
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
static void add_row(line_row_vector *rows, size_t first, struct line_row row)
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
	for (size_t first = 0; read_sequence(&header, &all); first = all.count)
		if (!address_is_tombstone(all.at[first].address))
			vector_push(&sequences,
				    { all.at[first].address, first, all.count - first });
	vector_sort(&sequences, compare_sequences);
	vector_each(sequence, &sequences) {
		if (rows->count && sequence->start < vector_last(rows).address)
			continue;
		for (size_t i = 0; i < sequence->count; i++)
			add_row(rows, 0, all.at[sequence->first + i]);
	}
}

static void skip_value(struct cursor *table, uint64_t form, size_t offset_size)
{
	static const uint8_t sizes[] = {
		[DW_FORM_data1] = 1, [DW_FORM_data2] = 2,   [DW_FORM_data4] = 4,
		[DW_FORM_data8] = 8, [DW_FORM_data16] = 16, [DW_FORM_strx1] = 1,
		[DW_FORM_strx2] = 2, [DW_FORM_strx3] = 3,   [DW_FORM_strx4] = 4,
	};

	if (form < ARRAY_SIZE(sizes) && sizes[form])
		cursor_bytes(table, sizes[form]);
	else if (form == DW_FORM_strp || form == DW_FORM_line_strp || form == DW_FORM_strp_sup)
		cursor_bytes(table, offset_size);
	else if (form == DW_FORM_udata || form == DW_FORM_strx)
		cursor_varint(table);
	else if (form == DW_FORM_string)
		cursor_string(table);
	else if (form == DW_FORM_block)
		cursor_block(table);
	else
		cursor_fail(table);
}

/* Reads the list of directories, or that of files. Returns the digest of entry `wanted`, if any. */
static const uint8_t *read_entries(struct cursor *table, size_t offset_size, uint64_t wanted)
{
	uint8_t fields = cursor_u8(table);
	struct cursor layout = *table;

	for (int i = 0; i < 2 * fields; i++)
		cursor_varint(table);
	uint64_t count = cursor_varint(table);

	for (uint64_t entry = 0; fields && entry < count && !table->failed; entry++) {
		struct cursor field = layout;

		for (int i = 0; i < fields; i++) {
			uint64_t content = cursor_varint(&field), form = cursor_varint(&field);

			if (entry == wanted && content == DW_LNCT_MD5 && form == DW_FORM_data16)
				return cursor_bytes(table, DIGEST_SIZE);
			skip_value(table, form, offset_size);
		}
	}
	return NULL;
}

const uint8_t *line_table_digest(struct cursor table, uint64_t index)
{
	static const uint8_t unknown[DIGEST_SIZE];
	struct line_header header;

	if (!read_header(table, &header) || header.version != 5)
		return NULL;
	read_entries(&header.lists, header.offset_size, UINT64_MAX);
	const uint8_t *digest = read_entries(&header.lists, header.offset_size, index);

	return digest && memcmp(digest, unknown, DIGEST_SIZE) ? digest : NULL;
}
