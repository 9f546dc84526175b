#include "common/binary/plt.h"

#include "common/binary/relocations.h"

static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };

enum {
	STUB_SIZE = 16
};

struct plt_reading {
	const struct symbol_table *functions;
	relocation_vector relocations;
	u32_vector by_plt_index; /* positions in `relocations` */
	struct symbol_table stubs;
};

static const char *target_name(const struct plt_reading *reading, const struct relocation *slot)
{
	if (!slot)
		return NULL;
	if (slot->kind != RELOCATION_INDIRECT)
		return *slot->symbol ? slot->symbol : NULL;
	/* The symbol of an indirect function stands at the resolver that picks its code. */
	const struct symbol *resolver = symbol_table_find(reading->functions, slot->addend);

	return resolver && *resolver->name ? resolver->name : NULL;
}

static const struct relocation *slot_used_by(const struct plt_reading *reading,
					     const struct plt_stub *stub)
{
	if (stub->number < reading->by_plt_index.count)
		return &reading->relocations.at[reading->by_plt_index.at[stub->number]];
	return stub->slot ? relocations_find(&reading->relocations, stub->slot) : NULL;
}

static void add_stub(struct plt_reading *reading, const struct plt_stub *stub, const char *section)
{
	const char *target = target_name(reading, slot_used_by(reading, stub));
	struct symbol *last =
		reading->stubs.symbols.count ? &vector_last(&reading->stubs.symbols) : NULL;
	AUTO_FREE char *name = target ? must_format("%s@plt", target) : must_strdup(section);

	if (last && last->end == stub->start && !strcmp(last->name, name))
		last->end = stub->end;
	else
		symbol_table_add(&reading->stubs,
				 (struct symbol){ stub->start, stub->end, name, target ?: "",
						  STB_GLOBAL, .sized = true });
}

static void index_relocations(struct plt_reading *reading)
{
	size_t count = 0;

	vector_each(relocation, &reading->relocations)
		if (relocation->plt_index != NO_ID)
			count = MAX(count, relocation->plt_index + 1);
	vector_resize(&reading->by_plt_index, count);
	for (size_t i = 0; i < reading->relocations.count; i++)
		if (reading->relocations.at[i].plt_index != NO_ID)
			reading->by_plt_index.at[reading->relocations.at[i].plt_index] = i;
}

int plt_bytes_pushed(const struct elf_file *file, uint64_t address)
{
	for (size_t i = 0; file->arch->pushed_by_stub && i < ARRAY_SIZE(sections); i++) {
		uint64_t start;
		struct cursor code = elf_file_section_bytes(file, sections[i], &start);

		if (address - start < cursor_left(&code))
			return file->arch->pushed_by_stub(code, start, address);
	}
	return -1;
}

static bool is_header(const struct plt_stub *stub, const struct relocation *first)
{
	/* The loader's resolver has the word before the first slot. */
	return stub->slot == first->address - 8;
}

/*
 * For a file with no section headers. Until it is bound, the first slot points to the PLT's header
 * or its first stub, and linkers put the other kinds of stub right behind.
 */
static struct cursor find_by_first_slot(const struct elf_file *file,
					const struct plt_reading *reading, uint64_t *start)
{
	const struct relocation *first = NULL;
	struct plt_stub stub;
	uint64_t target;

	vector_each(relocation, &reading->relocations)
		if (!first && relocation->plt_index != NO_ID)
			first = relocation;
	const GElf_Phdr *segment = first && elf_file_read(file, first->address, &target, 8)
					   ? elf_file_segment_at(file, target)
					   : NULL;

	if (!segment || !(segment->p_flags & PF_X))
		return cursor_over(NULL, 0);
	*start = target - target % STUB_SIZE;
	struct cursor code = elf_file_bytes(file, *start - STUB_SIZE, STUB_SIZE);

	if (file->arch->read_stub(&code, *start - STUB_SIZE, &stub) && is_header(&stub, first))
		*start -= STUB_SIZE;
	uint64_t most = 2 * STUB_SIZE * (reading->relocations.count + 1), size = 0;

	code = elf_file_bytes(file, *start,
			      MIN(most, segment->p_vaddr + segment->p_filesz - *start));
	while (file->arch->read_stub(&code, *start, &stub) &&
	       (is_header(&stub, first) ||
		(stub.end - stub.start <= STUB_SIZE && slot_used_by(reading, &stub))))
		size = stub.end - *start;
	return cursor_over(code.start, size);
}

/* The sections of stubs mostly adjoin, so this saves sorting the whole table again. */
static void move_into_place(struct symbol_table *table, size_t first_stub)
{
	struct symbol *all = table->symbols.at;
	size_t count = table->symbols.count - first_stub, place = 0;

	if (!count)
		return;
	AUTO_FREE struct symbol *stubs = must_copy(all + first_stub, count * sizeof(*all));

	qsort(stubs, count, sizeof(*stubs), compare_u64);
	while (place < first_stub && all[place].start <= stubs->start)
		place++;
	memmove(all + place + count, all + place, (first_stub - place) * sizeof(*all));
	memcpy(all + place, stubs, count * sizeof(*all));
}

void plt_name_stubs(const struct elf_file *file, struct symbol_table *table)
{
	struct plt_reading reading = { .functions = table };
	uint64_t starts[ARRAY_SIZE(sections)], sizes[ARRAY_SIZE(sections)];
	size_t kept = 0;

	if (!file->arch->read_stub)
		return;
	relocations_read(file, false, &reading.relocations);
	index_relocations(&reading);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		struct cursor code = elf_file_section_bytes(file, sections[i], &starts[i]);

		if (!i && !elf_file_has_sections(file))
			code = find_by_first_slot(file, &reading, &starts[i]);
		sizes[i] = cursor_left(&code);
		for (struct plt_stub stub; file->arch->read_stub(&code, starts[i], &stub);)
			add_stub(&reading, &stub, sections[i]);
	}
	vector_each(symbol, &table->symbols) {
		bool in_plt = false;

		for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
			in_plt |= symbol->start - starts[i] < sizes[i];
		if (!in_plt)
			table->symbols.at[kept++] = *symbol;
	}
	table->symbols.count = kept;
	vector_each(stub, &reading.stubs.symbols)
		symbol_table_add(table, *stub);
	move_into_place(table, kept);
	symbol_table_finish(table);
	symbol_table_free(&reading.stubs);
	vector_free(&reading.relocations);
	vector_free(&reading.by_plt_index);
}
