#include "common/binary/plt.h"

#include "common/arch/instruction.h"
#include "common/binary/relocations.h"

enum {
	SLOT_SIZE = 16
};

static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };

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
	if (slot->type != R_X86_64_IRELATIVE)
		return *slot->symbol ? slot->symbol : NULL;
	/* The symbol of an indirect function stands at the resolver that picks its code. */
	const struct symbol *resolver = symbol_table_find(reading->functions, slot->addend);

	return resolver && *resolver->name ? resolver->name : NULL;
}

/* The relocation that this instruction of a stub reveals, if any. */
static const struct relocation *slot_used_by(const struct plt_reading *reading,
					     const struct instruction *instruction)
{
	if (instruction->flow == FLOW_INDIRECT_JUMP &&
	    instruction->memory.form == ADDRESS_IN_BINARY)
		return relocations_find(&reading->relocations, instruction->memory.displacement);
	/* The half of a stub that does lazy binding pushes the relocation's number. */
	if (instruction->operation == OP_PUSH && instruction->target == OPERAND_IMMEDIATE &&
	    (uint64_t)instruction->immediate < reading->by_plt_index.count)
		return &reading->relocations.at[reading->by_plt_index.at[instruction->immediate]];
	return NULL;
}

static void add_stub(struct plt_reading *reading, uint64_t start, uint64_t end, const char *target,
		     const char *section)
{
	struct symbol *last =
		reading->stubs.symbols.count ? &vector_last(&reading->stubs.symbols) : NULL;
	AUTO_FREE char *name = target ? must_format("%s@plt", target) : must_strdup(section);

	if (last && last->end == start && !strcmp(last->name, name))
		last->end = end;
	else
		symbol_table_add(&reading->stubs, (struct symbol){ start, end, name, target ?: "",
								   STB_GLOBAL, true });
}

/* A stub, or half of one, runs to a jump. */
static void read_section(struct plt_reading *reading, const char *name, struct cursor code,
			 uint64_t address)
{
	const struct relocation *slot = NULL;
	struct instruction instruction;
	uint64_t start = address;

	while (instruction_decode(code.at, cursor_left(&code), address, &instruction)) {
		bool is_endbr = instruction.length == 4 && *code.at == 0xf3;
		bool is_padding = instruction.flow == FLOW_STOP ||
				  (instruction.operation == OP_NOP && !is_endbr);

		cursor_bytes(&code, instruction.length);
		address += instruction.length;
		slot = slot ?: slot_used_by(reading, &instruction);
		if (is_padding && start == instruction.address) {
			start = address;
		} else if (!instruction_falls_through(&instruction)) {
			add_stub(reading, start, address, target_name(reading, slot), name);
			start = address;
			slot = NULL;
		}
	}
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

static int words_pushed_in(struct cursor code, uint64_t start, uint64_t address)
{
	uint64_t at = address - (address - start) % SLOT_SIZE;
	struct instruction instruction;
	int pushed = 0;

	cursor_bytes(&code, at - start);
	for (; at <= address && instruction_decode(code.at, cursor_left(&code), at, &instruction);
	     at += instruction.length) {
		bool pushes = instruction.operation == OP_PUSH;

		/* The push of the GOT's second word follows that of the relocation's number. */
		if (pushes && instruction.memory.form == ADDRESS_IN_BINARY)
			pushed = 1;
		pushed += pushes && at < address;
		cursor_bytes(&code, instruction.length);
	}
	return pushed;
}

int plt_words_pushed(const struct elf_file *file, uint64_t address)
{
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		uint64_t start;
		struct cursor code = elf_file_section_bytes(file, sections[i], &start);

		if (address - start < cursor_left(&code))
			return words_pushed_in(code, start, address);
	}
	return -1;
}

void plt_name_stubs(const struct elf_file *file, struct symbol_table *table)
{
	struct plt_reading reading = { .functions = table };
	uint64_t starts[ARRAY_SIZE(sections)], sizes[ARRAY_SIZE(sections)];
	size_t kept = 0;

	if (!file->is_x86_64)
		return;
	relocations_read(file, false, &reading.relocations);
	index_relocations(&reading);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		struct cursor code = elf_file_section_bytes(file, sections[i], &starts[i]);

		sizes[i] = cursor_left(&code);
		read_section(&reading, sections[i], code, starts[i]);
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
	symbol_table_finish(table);
	symbol_table_free(&reading.stubs);
	vector_free(&reading.relocations);
	vector_free(&reading.by_plt_index);
}
