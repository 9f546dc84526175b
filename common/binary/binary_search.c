#include "common/binary/binary_search.h"

char *perf_cache_path(const char *build_id, const char *file)
{
	const char *home = getenv("HOME");

	if (!home || !identity_is_build_id(build_id))
		return NULL;
	return must_format("%s/.debug/.build-id/%.2s/%s%s%s", home, build_id, build_id + 2,
			   *file ? "/" : "", file);
}

/* Takes `file`. */
static struct elf_file *if_it_is(const char *build_id, struct elf_file *file)
{
	if (file && elf_file_has_identity(file, build_id))
		return file;
	elf_file_destroy(file);
	return NULL;
}

/* Frees `path`, which may be NULL. */
static struct elf_file *try_path(const char *build_id, char *path)
{
	struct elf_file *file = path ? if_it_is(build_id, elf_file_open(path, ELF_MAPPED)) : NULL;

	free(path);
	return file;
}

struct elf_file *binary_search(const char *symfs, enum binary_kind kind, const char *path,
			       const char *build_id)
{
	if (kind == BINARY_VDSO)
		return if_it_is(build_id, binary_own_vdso())
			       ?: try_path(build_id, perf_cache_path(build_id, "vdso"));
	if (kind != BINARY_FILE || !*build_id)
		return NULL;
	/* In older caches the entry is the file itself. */
	return try_path(build_id, symfs ? must_format("%s%s", symfs, path) : NULL) ?: try_path(build_id, must_strdup(path))
		?: try_path(build_id, perf_cache_path(build_id, "elf")) ?: try_path(build_id, perf_cache_path(build_id, ""));
}
