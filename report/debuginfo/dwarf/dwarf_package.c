#include "report/debuginfo/dwarf/dwarf_package.h"

#include <dwarf.h>

#include "common/base/files.h"
#include "common/binary/compressed_sections.h"
#include "report/debuginfo/dwarf/package_index.h"
#include "report/debuginfo/dwarf/unpacked_dwarf.h"

struct dwarf_package {
	struct unpacked_dwarf whole;
	struct elf_file sections; /* has only `elf`, which is that of `whole` */
	struct package_index index;
	int copy; /* of `whole` */
};

static bool read_index(const struct dwarf_package *package, const char *name,
		       struct package_index *ret)
{
	return package_index_read(elf_file_section_bytes(&package->sections, name, NULL), ret);
}

/* libdw is done with a file's section headers once it has opened it, so they can be reused. */
static bool narrow_section(struct dwarf_package *package, struct contribution part)
{
	Elf64_Shdr header;
	Elf_Scn *section =
		part.section ? elf_file_section(&package->sections, part.section, &header) : NULL;

	if (!section)
		return true;
	if ((uint64_t)part.offset + part.size > header.sh_size)
		return false;
	uint64_t place =
		elf64_getehdr(package->whole.elf)->e_shoff + elf_ndxscn(section) * sizeof(header);

	header.sh_offset += part.offset;
	header.sh_size = part.size;
	header.sh_name = part.size ? header.sh_name : 0;
	return pwrite(package->copy, &header, sizeof(header), (off_t)place) == sizeof(header);
}

const char *dwarf_package_open(const struct elf_file *file, struct dwarf_package **ret)
{
	AUTO(dwarf_package_destroy_at) struct dwarf_package *package = NEW(struct dwarf_package);
	struct package_index types;

	package->copy = -1;
	if (compressed_sections_are_excessive(file))
		return "unpacks to too many times its size";
	package->whole = unpacked_dwarf_make(file, UNPACK_PACKAGE);
	package->sections.elf = package->whole.elf;
	if (!package->whole.elf || package->whole.damaged_section ||
	    !read_index(package, ".debug_cu_index", &package->index))
		return "is damaged, or has no index of units";
	package->copy = file_from_memory(package->whole.memory, package->whole.size);
	/* libdw ignores the .dwo sections of a file that has any others. */
	if (package->copy < 0 ||
	    !narrow_section(package, (struct contribution){ .section = ".debug_cu_index" }) ||
	    !narrow_section(package, (struct contribution){ .section = ".debug_tu_index" }))
		return "can't be copied to memory";
	bool has_type_units = read_index(package, ".debug_tu_index", &types) && types.units;

	*ret = TAKE(package);
	return has_type_units ? "has type units, which are not read from a package\n"
				"build without -fdebug-types-section, or use the .dwo files instead"
			      : NULL;
}

void dwarf_package_destroy(struct dwarf_package *package)
{
	if (!package)
		return;
	close_fd(&package->copy);
	unpacked_dwarf_free(&package->whole);
	free(package);
}

void dwarf_package_link(struct dwarf_package *package, Dwarf_Attribute *dwo_name)
{
	char *name = (char *)dwarf_formstring(dwo_name), saved[UNPACKED_SLACK];
	Dwarf_Die split;
	uint64_t id;

	/* Attributes that libdw needs follow an inline name, and a shared file is read-only. */
	if (dwo_name->form == DW_FORM_string || dwo_name->form == DW_FORM_GNU_strp_alt ||
	    dwo_name->form == DW_FORM_strp_sup ||
	    dwarf_cu_info(dwo_name->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL))
		return;
	uint32_t row = package_index_find(&package->index, id);

	if (!row)
		return;
	for (uint32_t column = 0; column < package->index.columns; column++)
		if (!narrow_section(package, package_index_at(&package->index, row, column)))
			return;
	memcpy(saved, name, sizeof(saved));
	snprintf(name, sizeof(saved), "/proc/self/fd/%d", package->copy);
	dwarf_cu_info(dwo_name->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	memcpy(name, saved, sizeof(saved));
}
