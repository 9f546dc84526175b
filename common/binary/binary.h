/*
 * binary: one executable, library or kernel image, with whatever of it could be found: its bytes,
 * its debug file, its functions. Each is read when first needed. Not thread-safe.
 */
#pragma once

#include "common/binary/code_mark.h"
#include "common/binary/frame_table.h"
#include "common/binary/go_table.h"
#include "common/binary/relocations.h"
#include "common/binary/symbol_table.h"
#include "common/model/batch.h"

struct binary {
	enum binary_kind kind;
	char *path;	       /* as the process saw it */
	char *host_path;       /* where the recorder saw the file, if that is elsewhere; or NULL */
	char *build_id;	       /* as in struct batch_binary */
	struct elf_file *file; /* NULL if it could not be opened */
	enum elf_access access;
	char *root; /* a further root under which to look for the debug file, or NULL */

	/* For the kernel and its modules, whose addresses are those that their code was read at. */
	uint64_t origin;       /* the address that batches count from */
	struct binary *kernel; /* whose functions a running module calls, or NULL */
	struct kernel_tables tables;
	bool is_running;   /* `file` is /proc/kcore, and is borrowed */
	bool is_unpatched; /* `file` is a vmlinux */

	struct elf_file *debug_file;
	struct symbol_table functions;
	struct symbol_table objects;
	code_mark_vector marks;
	relocation_vector relocations;
	struct frame_table eh_frame;
	struct frame_table debug_frame;
	struct go_table go_table;
	bool may_be_folded;
	bool linker_sought;
	bool go_table_sought;
	bool debug_file_sought;
	bool functions_read;
	bool objects_read;
	bool marks_read;
	bool relocations_read;
	bool eh_frame_sought;
	bool debug_frame_sought;
};

/* Takes `file`, which may be NULL. With a file, its identity replaces `build_id`. */
struct binary *binary_create(enum binary_kind kind, const char *path, const char *build_id,
			     struct elf_file *file);
void binary_destroy(struct binary *binary);
DEFINE_CLEANUP(struct binary, binary_destroy)

static inline bool binary_is_kernel(enum binary_kind kind)
{
	return kind == BINARY_KERNEL || kind == BINARY_MODULE;
}

static inline const struct arch *binary_arch(const struct binary *binary)
{
	const struct elf_file *file = binary->file ?: binary->debug_file;

	return file ? file->arch : arch_of_machine(EM_NONE);
}

/* Reads now all that would be read when first needed, but for call frames and marks. */
void binary_read_tables(struct binary *binary);
/* The separate debug file, or NULL. */
struct elf_file *binary_debug_file(struct binary *binary);
/* Whether it has symbols, and a linker that can fold identical functions: gold, lld or mold. */
bool binary_may_be_folded(struct binary *binary);
/* Empty unless it is a Go program. */
const struct go_table *binary_go_table(struct binary *binary);
const struct symbol_table *binary_functions(struct binary *binary);
const struct symbol *binary_function_at(struct binary *binary, uint64_t address);
/*
 * The variables. A kernel's per-CPU ones are at the addresses that its code adds to a CPU's area.
 * Those from kallsyms are not `sized`: each reaches to the next symbol.
 */
const struct symbol_table *binary_objects(struct binary *binary);

/* False unless the bytes are code that can be decoded, from a file that is still as it was. */
bool binary_read_code(const struct binary *binary, uint64_t address, void *bytes, size_t size);
bool binary_decode(const struct binary *binary, uint64_t address, struct instruction *ret);
/* The entry for `address` in .eh_frame, or else in .debug_frame. Needs a file. */
bool binary_frame_entry(struct binary *binary, uint64_t address, struct frame_entry *ret);
const relocation_vector *binary_relocations(struct binary *binary);
const struct relocation *binary_relocation(struct binary *binary, uint64_t address);
/* The initial value of a pointer, if it points into this binary. */
bool binary_read_pointer(struct binary *binary, uint64_t address, uint64_t *ret);
/* The same, but only for a slot of the GOT, which the program can't change. */
bool binary_read_got(struct binary *binary, uint64_t address, uint64_t *ret);

/* The vDSO of this process, which all 64-bit processes on this kernel share; or NULL. */
struct elf_file *binary_own_vdso(void);
