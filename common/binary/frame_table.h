/*
 * frame_table: the entries of an .eh_frame or a .debug_frame. Leaves their instructions alone.
 * A table points into its file. A zeroed one is empty.
 */
#pragma once

#include "common/binary/elf_file.h"

/* What several entries share: DWARF's CIE. */
struct frame_common {
	const uint8_t *source; /* NULL unless the rest is valid */
	uint64_t code_alignment;
	int64_t data_alignment;
	uint64_t return_column;
	uint8_t encoding; /* of addresses */
	bool has_augmentation_size;
	bool is_signal_frame;
	struct cursor instructions;
};

/* DWARF's FDE. */
struct frame_entry {
	uint64_t start;
	uint64_t end;
	size_t offset; /* in its table */
	struct cursor instructions;
	struct frame_common common;
};

struct frame_table {
	struct cursor bytes;
	uint64_t address; /* of the bytes */
	uint8_t pointer_size;
	bool is_debug_frame;
	bool is_indexed;
	VECTOR(struct frame_place {
		uint64_t start;
		size_t offset;
	}) index;
};

void frame_table_open_eh(struct frame_table *table, const struct elf_file *file);
/* False if `file` is NULL, or has no such section. */
bool frame_table_open_debug(struct frame_table *table, const struct elf_file *file);
void frame_table_free(struct frame_table *table);
/* The first sound entry from `*offset` on, which moves past it. `entry` is zeroed, or the last. */
bool frame_table_next(const struct frame_table *table, size_t *offset, struct frame_entry *entry);
bool frame_table_find(struct frame_table *table, uint64_t address, struct frame_entry *ret);
