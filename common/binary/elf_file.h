/*
 * elf_file: one open ELF file: its identity, segments, sections and bytes.
 * Addresses are as the file was linked. Knows nothing of symbols or debug files.
 */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "common/arch/arch.h"

/* Stands before the hash of the contents that identifies a file with no build-id. */
#define CONTENT_ID_PREFIX "xxh128-"

/* A larger file needs a build-id to be recognised. */
enum {
	LARGEST_HASHED_FILE = 1 << 30
};

enum elf_access {
	ELF_COPIED, /* safe from a file that is truncated while it is open */
	ELF_MAPPED, /* quicker for large debug files */
};

struct elf_file {
	int fd;
	Elf *elf;
	char *path;
	char *build_id;	    /* hex, or "" */
	struct stat status; /* when it was opened */
	enum elf_access access;
	const struct arch *arch;
	bool position_independent;
	bool is_program; /* and no library, though the C library passes for one */
	uint64_t entry;
	VECTOR(GElf_Phdr) segments; /* the loadable ones */
	GElf_Phdr thread_locals;
	GElf_Phdr dynamic;
	GElf_Shdr got[2]; /* .got and .got.plt */
};

/* Takes `fd`, which may be -1. NULL unless it is an ELF file. */
struct elf_file *elf_file_from_fd(int fd, const char *path, enum elf_access access);
struct elf_file *elf_file_open(const char *path, enum elf_access access);
void elf_file_destroy(struct elf_file *file);
DEFINE_CLEANUP(struct elf_file, elf_file_destroy)

/* The build-id, or else a hash of the contents; "" if neither can be had. The caller frees it. */
char *elf_file_identity(const struct elf_file *file);
/* And so safe in a path or a URL. */
bool identity_is_build_id(const char *identity);
bool elf_file_has_identity(const struct elf_file *file, const char *identity);
/* False once the file has been written to, after which nothing read from it can be trusted. */
bool elf_file_is_unchanged(const struct elf_file *file);

const GElf_Phdr *elf_file_segment_at(const struct elf_file *file, uint64_t address);
/* The address of file offset `offset`, for an executable mapping of `size` bytes from there. */
bool elf_file_code_address(const struct elf_file *file, uint64_t offset, uint64_t size,
			   uint64_t *ret);
bool elf_file_in_got(const struct elf_file *file, uint64_t address);
bool elf_file_read(const struct elf_file *file, uint64_t address, void *bytes, size_t size);
/* NULL, or empty, unless one segment has all of it. It lasts as long as the file. */
Elf_Data *elf_file_data(const struct elf_file *file, uint64_t address, uint64_t size,
			Elf_Type type);
struct cursor elf_file_bytes(const struct elf_file *file, uint64_t address, uint64_t size);

static inline bool elf_file_has_sections(const struct elf_file *file)
{
	return elf_nextscn(file->elf, NULL);
}

const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header);
/* NULL if there is no such section, or it has no contents. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
bool elf_file_is_by_gold(const struct elf_file *file);
/* Empty if there is no such section. `address` may be NULL. */
struct cursor elf_file_section_bytes(const struct elf_file *file, const char *name,
				     uint64_t *address);
