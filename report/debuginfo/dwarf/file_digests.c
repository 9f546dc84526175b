/* See "The Line Number Program Header", section 6.2.4 of DWARF 5. */
#include "report/debuginfo/dwarf/file_digests.h"

#include <dwarf.h>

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

const uint8_t *file_digest_find(struct cursor table, uint64_t index)
{
	static const uint8_t unknown[DIGEST_SIZE];
	size_t offset_size = cursor_u32(&table) == UINT32_MAX ? 8 : 4;

	cursor_bytes(&table, offset_size == 8 ? 8 : 0);
	if (cursor_u16(&table) != 5)
		return NULL;
	/* Two sizes, the header's length, and five parameters of the line program. */
	cursor_bytes(&table, 2 + offset_size + 5);
	uint8_t opcode_base = cursor_u8(&table);

	cursor_bytes(&table, opcode_base ? opcode_base - 1 : 0);
	read_entries(&table, offset_size, UINT64_MAX);
	const uint8_t *digest = read_entries(&table, offset_size, index);

	return digest && memcmp(digest, unknown, DIGEST_SIZE) ? digest : NULL;
}
