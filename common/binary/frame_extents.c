#include "common/binary/frame_extents.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "common/base/key_table.h"

/* What the entries that share a CIE have in common. */
struct common_entry {
	uint64_t key; /* its offset */
	uint8_t encoding;
	bool is_signal_frame;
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

static void read_common_entry(const Dwarf_CIE *cie, size_t pointer_size, struct common_entry *entry)
{
	struct cursor in = cursor_over(cie->augmentation_data, cie->augmentation_data_size);

	entry->encoding = DW_EH_PE_absptr;
	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'R')
			entry->encoding = cursor_u8(&in);
		else if (*letter == 'L')
			cursor_u8(&in);
		else if (*letter == 'P')
			read_encoded(&in, cursor_u8(&in), pointer_size);
		else if (*letter == 'S')
			entry->is_signal_frame = true;
	}
}

void frame_extents_read(const struct elf_file *file, struct symbol_table *table)
{
	KEY_TABLE(struct common_entry) common_entries = { 0 };
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, ".eh_frame", &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	const unsigned char *ident = (const unsigned char *)elf_getident(file->elf, NULL);
	size_t pointer_size = gelf_getclass(file->elf) == ELFCLASS32 ? 4 : 8;
	Dwarf_CFI_Entry entry;

	for (Dwarf_Off at = 0, next; data && !dwarf_next_cfi(ident, data, true, at, &next, &entry);
	     at = next) {
		if (dwarf_cfi_cie_p(&entry)) {
			read_common_entry(&entry.cie, pointer_size,
					  key_table_get(&common_entries, at));
			continue;
		}
		const struct common_entry *common =
			key_table_find(&common_entries, entry.fde.CIE_pointer);

		/* A signal frame's entry begins a byte early, in the middle of an instruction. */
		if (!common || common->is_signal_frame)
			continue;
		struct cursor in = cursor_over(entry.fde.start, entry.fde.end - entry.fde.start);
		uint64_t start = read_encoded(&in, common->encoding, pointer_size);
		uint64_t size = read_encoded(&in, common->encoding, pointer_size);

		if ((common->encoding & 0x70) == DW_EH_PE_pcrel)
			start += header.sh_addr + (entry.fde.start - (const uint8_t *)data->d_buf);
		if (!in.failed && start)
			symbol_table_add(table, (struct symbol){ .start = start,
								 .end = start + size,
								 .name = "",
								 .sized = true });
	}
	key_table_free(&common_entries);
}
