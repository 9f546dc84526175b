#include "report/debuginfo/dwarf/forms.h"

#include <dwarf.h>

struct cursor take_contribution(struct cursor *section, size_t *offset_size)
{
	const uint8_t *start = section->at;
	uint64_t length = cursor_u32(section);

	*offset_size = length == UINT32_MAX ? 8 : 4;
	length = length == UINT32_MAX ? cursor_u64(section) : length;
	struct cursor taken = { start, section->at, section->at + MIN(length, cursor_left(section)),
				section->failed };

	cursor_bytes(section, length);
	return taken;
}

int form_size(uint64_t form, struct form_sizes sizes)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_flag:
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
	case DW_FORM_ref_sup8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return sizes.offset;
	case DW_FORM_addr:
		return sizes.address;
	case DW_FORM_ref_addr:
		return sizes.reference;
	default:
		return FORM_SIZE_VARIES;
	}
}

void form_skip(struct cursor *in, uint64_t form, struct form_sizes sizes)
{
	switch (form == DW_FORM_indirect ? form = cursor_varint(in) : form) {
	case DW_FORM_exprloc:
	case DW_FORM_block:
		cursor_bytes(in, cursor_varint(in));
		break;
	case DW_FORM_block1:
		cursor_bytes(in, cursor_u8(in));
		break;
	case DW_FORM_block2:
		cursor_bytes(in, cursor_u16(in));
		break;
	case DW_FORM_block4:
		cursor_bytes(in, cursor_u32(in));
		break;
	case DW_FORM_string:
		cursor_string(in);
		break;
	case DW_FORM_udata:
	case DW_FORM_sdata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		cursor_varint(in);
		break;
	default:
		/* No cursor has room for FORM_SIZE_VARIES. */
		cursor_bytes(in, (uint64_t)form_size(form, sizes));
	}
}
