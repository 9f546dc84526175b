#include "common/binary/frame_extents.h"

#include "common/binary/frame_table.h"

void frame_extents_read(const struct elf_file *file, struct symbol_table *table)
{
	AUTO(frame_table_free) struct frame_table frames = { 0 };
	struct frame_entry entry = { 0 };

	frame_table_open_eh(&frames, file);
	/* A signal frame's entry begins a byte early, in the middle of an instruction. */
	for (size_t offset = 0; frame_table_next(&frames, &offset, &entry);)
		if (!entry.common.is_signal_frame)
			symbol_table_add(table, (struct symbol){ .start = entry.start,
								 .end = entry.end,
								 .name = "",
								 .sized = true });
}
