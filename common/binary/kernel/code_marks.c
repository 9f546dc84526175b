#include "common/binary/kernel/code_marks.h"

#include "common/base/files.h"
#include "common/binary/kernel/vmlinux.h"

enum {
	LARGEST_TABLE = 16 << 20,
	SWITCH_SIZE = 16,
	FAULT_SIZE = 12,
	BUG_IS_WARNING = 1,
	ENTRIES_TO_TRY = 8,
};

/* A bug's entry has a file and a line unless the kernel is terse, and a format from Linux 6.19. */
static const struct bug_layout {
	size_t size;
	size_t flags_at;
} bug_layouts[] = { { 12, 10 }, { 16, 14 }, { 8, 4 } };

struct table {
	uint64_t address;
	byte_buffer bytes;
};

static void table_free(struct table *table)
{
	vector_free(&table->bytes);
}

static struct table read_table(const struct binary *binary, struct address_range range)
{
	struct table table = { .address = range.start };
	size_t size = range.end - range.start;

	if (range.start && size <= LARGEST_TABLE &&
	    !binary_read_code(binary, range.start, buffer_extend(&table.bytes, size), size))
		table.bytes.count = 0;
	return table;
}

/* The tables give each address as its distance from the field that holds it. */
static uint64_t address_at(const struct table *table, size_t offset)
{
	int32_t distance;

	memcpy(&distance, table->bytes.at + offset, sizeof(distance));
	return table->address + offset + distance;
}

/* A module's table is known only to end before its next section, so there may be padding. */
static void read_pairs(struct binary *binary, struct address_range range, size_t entry_size,
		       enum mark_kind kind, code_mark_vector *marks)
{
	AUTO(table_free) struct table table = read_table(binary, range);

	for (size_t at = 0; at + entry_size <= table.bytes.count; at += entry_size)
		if (address_at(&table, at) != table.address + at)
			vector_push(marks, { .address = address_at(&table, at),
					     .target = address_at(&table, at + 4),
					     .kind = kind });
}

static const struct bug_layout *find_bug_layout(struct binary *kernel)
{
	AUTO(table_free) struct table table = read_table(kernel, kernel->tables.bugs);

	for (size_t i = 0; i < ARRAY_SIZE(bug_layouts); i++) {
		size_t size = bug_layouts[i].size;
		bool fits = table.bytes.count % size == 0;

		for (size_t at = 0; fits && at < MIN(table.bytes.count, ENTRIES_TO_TRY * size);
		     at += size)
			fits = binary_function_at(kernel, address_at(&table, at));
		if (fits && table.bytes.count)
			return &bug_layouts[i];
	}
	return NULL;
}

static void read_warnings(struct binary *binary, code_mark_vector *marks)
{
	const struct bug_layout *layout = find_bug_layout(binary->kernel ?: binary);
	AUTO(table_free) struct table table = read_table(binary, binary->tables.bugs);

	if (!layout || !table.bytes.at)
		return;
	for (size_t at = 0; at + layout->size <= table.bytes.count; at += layout->size)
		if (table.bytes.at[at + layout->flags_at] & BUG_IS_WARNING)
			vector_push(marks,
				    { .address = address_at(&table, at), .kind = MARK_WARNING });
}

static uint64_t section_address(const char *folder, const char *name)
{
	AUTO_FREE char *text = file_read_text("%s/%s", folder, name);

	return text ? strtoull(text, NULL, 16) : 0;
}

/* Sysfs has no sizes. The last section of a piece of a module is taken to end with its page. */
static struct address_range module_section(const char *folder, const u64_vector *starts,
					   const char *name)
{
	uint64_t start = section_address(folder, name);
	size_t next = vector_partition_point(other, starts, *other <= start);

	if (next < starts->count && starts->at[next] - start <= LARGEST_TABLE / 16)
		return (struct address_range){ start, starts->at[next] };
	return (struct address_range){ start, roundup(start + 1, (uint64_t)getpagesize()) };
}

static struct kernel_tables module_tables(const struct binary *module)
{
	AUTO_FREE char *folder = kernel_module_path(module->root ?: "", module->path, "sections");
	AUTO(close_dir) DIR *entries = opendir(folder);
	AUTO_VECTOR u64_vector starts = { 0 };

	for (struct dirent *entry; entries && (entry = readdir(entries));)
		vector_push(&starts, section_address(folder, entry->d_name));
	vector_sort(&starts, compare_u64);
	return (struct kernel_tables){ .switches = module_section(folder, &starts, "__jump_table"),
				       .bugs = module_section(folder, &starts, "__bug_table"),
				       .faults = module_section(folder, &starts, "__ex_table") };
}

static void read_marks(struct binary *binary, code_mark_vector *marks)
{
	if (binary->kind == BINARY_MODULE)
		binary->tables = module_tables(binary);
	read_pairs(binary, binary->tables.switches, SWITCH_SIZE, MARK_SWITCH, marks);
	read_pairs(binary, binary->tables.faults, FAULT_SIZE, MARK_FAULT, marks);
	read_warnings(binary, marks);
	if (binary->is_unpatched)
		vmlinux_read_patches(binary->file, marks);
	vector_sort(marks, compare_u64);
}

const code_mark_vector *binary_marks(struct binary *binary)
{
	if (binary->marks_read)
		return &binary->marks;
	if (binary->file && binary_is_kernel(binary->kind))
		read_marks(binary, &binary->marks);
	binary->marks_read = true;
	return &binary->marks;
}

bool binary_may_be_rewritten(struct binary *binary, uint64_t address)
{
	const code_mark_vector *marks = binary_marks(binary);

	for (size_t i = code_marks_from(marks, address - UINT8_MAX);
	     i < marks->count && marks->at[i].address <= address; i++)
		if (marks->at[i].kind == MARK_REWRITTEN &&
		    address - marks->at[i].address < marks->at[i].size)
			return true;
	return false;
}

size_t code_marks_from(const code_mark_vector *marks, uint64_t address)
{
	return vector_partition_point(mark, marks, mark->address < address);
}
