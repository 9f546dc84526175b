/* Finds the file that dwz moved common DWARF to, by .gnu_debugaltlink or DWARF 5's .debug_sup. */
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/binary/debug_file.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

struct shared_link {
	const char *path;
	struct cursor id; /* a build-id, or a checksum */
};

/* `path` is NULL if the file has no link. That of a supplementary file is empty, and is to itself.
 */
static struct shared_link read_link(const struct elf_file *file)
{
	struct cursor gnu = elf_file_section_bytes(file, ".gnu_debugaltlink", NULL);
	struct cursor standard = elf_file_section_bytes(file, ".debug_sup", NULL);
	struct shared_link link = { 0 };

	if (cursor_left(&gnu)) {
		link.path = cursor_string(&gnu);
		link.id = gnu;
	} else if (cursor_left(&standard)) {
		cursor_bytes(&standard, 3); /* the version, and is_supplementary */
		link.path = cursor_string(&standard);
		link.id = cursor_block(&standard);
	}
	return link;
}

static char *id_of(struct shared_link link)
{
	return text_hex(link.id.at, cursor_left(&link.id));
}

/* Frees `path`. */
static struct elf_file *try_path(char *path, const char *id)
{
	AUTO(elf_file_destroy_at) struct elf_file *file = elf_file_open(path, ELF_MAPPED);

	free(path);
	if (!file)
		return NULL;
	struct shared_link own = read_link(file);
	AUTO_FREE char *own_id = own.path && !*own.path ? id_of(own) : must_strdup(file->build_id);

	return strcmp(own_id, id) ? NULL : TAKE(file);
}

/* libdw would take the file that dwz names without checking that it is the right one. */
bool shared_file_attach(struct dwarf_source *info, const struct elf_file *file,
			struct debuginfod *servers)
{
	struct shared_link link = read_link(file);
	const char *root = info->binary->root ?: "";

	if (!link.path)
		return true;
	AUTO_FREE char *id = id_of(link);
	AUTO_FREE char *real = realpath(file->path, NULL) ?: must_strdup(file->path);

	info->shared_file = try_path(*link.path == '/' ? must_format("%s%s", root, link.path)
						       : file_path_beside(real, link.path),
				     id)
		?: try_path(must_strdup(link.path), id)
		?: debug_file_find(root, "", id, NULL, ELF_MAPPED)
		?: debuginfod_fetch(servers, WANT_DEBUG_FILE, id, text_base_name(link.path));
	if (!info->shared_file) {
		note_problem(
			info,
			"was not read: dwz moved part of it to %s, which is missing or from another build",
			link.path);
		return false;
	}
	info->shared_dwarf = dwarf_source_begin(info, info->shared_file, UNPACK_IF_COMPRESSED,
						&info->shared_unpacked);
	if (info->shared_dwarf)
		dwarf_setalt(info->dwarf, info->shared_dwarf);
	return info->shared_dwarf;
}
