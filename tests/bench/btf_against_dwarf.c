/*
 * Measures type recovery from BTF against that from DWARF, on every memory access of a binary that
 * has both, such as a vmlinux. Stack slots don't count. Two answers agree if one type is part of
 * the other at that place, or is the bytes that hold it.
 *
 * Usage: btf_against_dwarf BINARY RAW-BTF EVERY [-v]
 * Takes one function in EVERY, and prints one JSON object; -v lists the disagreements.
 * `objcopy --dump-section .BTF=RAW-BTF BINARY /dev/null` gives the second file.
 */
#include <inttypes.h>
#include <stdio.h>

#include "common/binary/kernel/vmlinux.h"
#include "report/recovery/recovery.h"

struct score {
	uint64_t accesses;
	uint64_t typed_by_dwarf;
	uint64_t typed_by_btf;
	uint64_t members_by_btf; /* typed as part of a struct or a union */
	uint64_t members_by_both;
	uint64_t members_disagree;
	uint64_t functions;
	uint64_t prototypes; /* that BTF gives */
	uint64_t prototypes_disagree;
};

struct trial {
	struct binary *binary;
	struct debug_info *dwarf;
	struct debug_info *btf;
	struct string_table strings;
	struct score score;
	bool verbose;
};

/* The two sources' types have different identities, and call untagged ones differently. */
static bool look_alike(const struct type *a, const struct type *b)
{
	if (a->kind != b->kind || a->size != b->size || a->member_count != b->member_count)
		return false;
	for (size_t i = 0; i < a->member_count; i++)
		if (strcmp(a->members[i].name, b->members[i].name))
			return false;
	return !strcmp(a->name, b->name) || strstr(a->name, "(anonymous") ||
	       strstr(b->name, "(anonymous");
}

static bool has_part(struct spot whole, struct spot part)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };

	if (whole.offset == part.offset && look_alike(whole.type, part.type))
		return true;
	layout_members_hit(whole, (struct access_shape){ .size = 1 }, &hits);
	vector_each(hit, &hits)
		if (has_part(hit->spot, part))
			return true;
	/* A union's alternatives that fit the byte less well are left out above. */
	for (size_t i = 0; whole.type->kind == TYPE_UNION && i < whole.type->member_count; i++)
		if (has_part((struct spot){ whole.type->members[i].type, whole.offset, true },
			     part))
			return true;
	return false;
}

static bool names_member(const struct recovered_access *access)
{
	return access->outcome == RECOVERY_TYPED && type_is_aggregate(access->reading.spot.type);
}

static void judge(struct trial *trial, uint64_t address, struct recovered_access dwarf,
		  struct recovered_access btf)
{
	struct spot known = dwarf.reading.spot, found = btf.reading.spot;

	trial->score.accesses++;
	trial->score.typed_by_dwarf += dwarf.outcome == RECOVERY_TYPED;
	trial->score.typed_by_btf += btf.outcome == RECOVERY_TYPED;
	trial->score.members_by_btf += names_member(&btf);
	if (!names_member(&dwarf) || !names_member(&btf))
		return;
	trial->score.members_by_both++;
	if (has_part(known, found) || has_part(found, known) || layout_is_storage(known) ||
	    layout_is_storage(found))
		return;
	trial->score.members_disagree++;
	if (trial->verbose)
		fprintf(stderr, "%s\t%#" PRIx64 "\t%s\t%" PRId64 "\tnot\t%s\t%" PRId64 "\n",
			binary_function_at(trial->binary, address)->name, address, found.type->name,
			found.offset, known.type->name, known.offset);
}

static void judge_prototype(struct trial *trial, uint64_t entry)
{
	const struct prototype *known = debug_info_prototype_at(trial->dwarf, entry),
			       *found = debug_info_prototype_at(trial->btf, entry);

	trial->score.functions++;
	trial->score.prototypes += found != NULL;
	for (int reg = 0; known && found && reg < MOST_REGISTERS; reg++) {
		const struct type *a = found->arguments[reg], *b = known->arguments[reg];

		if (!a || !b || !(type_is_aggregate(a) || type_is_aggregate(b)) || look_alike(a, b))
			continue;
		trial->score.prototypes_disagree++;
		if (trial->verbose)
			fprintf(stderr, "%s\tprototype\t%s\t\tnot\t%s\n",
				binary_function_at(trial->binary, entry)->name, a->name, b->name);
		return;
	}
}

static void try_function(struct trial *trial, uint64_t entry)
{
	struct recovery_context context = { .strings = &trial->strings };
	AUTO(recovery_destroy_at)
	struct analysis *by_dwarf = recovery_analyse(&context, trial->binary, trial->dwarf, entry);
	AUTO(recovery_destroy_at)
	struct analysis *by_btf = recovery_analyse(&context, trial->binary, trial->btf, entry);
	const struct flow_graph *graph = recovery_graph(by_btf);

	judge_prototype(trial, entry);
	for (uint32_t i = 0; i < graph->instructions.count; i++) {
		const struct instruction *at = &graph->instructions.at[i];
		uint32_t twin = flow_graph_find(recovery_graph(by_dwarf), at->address);

		if (!at->access || twin == NO_ID)
			continue;
		struct recovered_access found = recovery_access(by_btf, i, 0);

		if (found.outcome != RECOVERY_STACK && found.outcome != RECOVERY_GENERATED)
			judge(trial, at->address, recovery_access(by_dwarf, twin, 0), found);
	}
}

static void run(struct trial *trial, size_t every)
{
	const struct symbol_table *functions = binary_functions(trial->binary);
	const struct score *score = &trial->score;
	uint64_t entry;

	for (size_t i = 0; i < functions->symbols.count; i += every)
		if (debug_info_function_entry(trial->dwarf, functions->symbols.at[i].start,
					      &entry) &&
		    entry == functions->symbols.at[i].start)
			try_function(trial, entry);
	printf("{\"accesses\": %" PRIu64 ", \"typed_by_dwarf\": %" PRIu64
	       ", \"typed_by_btf\": %" PRIu64 ", \"members_by_btf\": %" PRIu64
	       ", \"members_by_both\": %" PRIu64 ", \"members_disagree\": %" PRIu64
	       ", \"functions\": %" PRIu64 ", \"prototypes\": %" PRIu64
	       ", \"prototypes_disagree\": %" PRIu64 "}\n",
	       score->accesses, score->typed_by_dwarf, score->typed_by_btf, score->members_by_btf,
	       score->members_by_both, score->members_disagree, score->functions, score->prototypes,
	       score->prototypes_disagree);
}

int main(int argc, char **argv)
{
	struct elf_file *file = argc > 3 ? elf_file_open(argv[1], ELF_MAPPED) : NULL;
	struct trial trial = { .verbose = argc > 4 };
	GElf_Shdr header;

	if (file) {
		trial.binary = elf_file_section(file, ".data..percpu", &header)
				       ? vmlinux_binary(file, file->build_id)
				       : binary_create(BINARY_FILE, argv[1], "", file);
		trial.dwarf = debug_info_open(trial.binary, 0, DEBUG_FOR_ALL, NULL, NULL);
		trial.btf = debug_info_open_btf(trial.binary, 0, argv[2], NULL);
	}
	bool usable = trial.dwarf && trial.btf;

	if (usable)
		run(&trial, strtoul(argv[3], NULL, 10) ?: 1);
	else
		fputs("usage: btf_against_dwarf BINARY RAW-BTF EVERY [-v]\n", stderr);
	debug_info_destroy(trial.dwarf);
	debug_info_destroy(trial.btf);
	binary_destroy(trial.binary);
	string_table_free(&trial.strings);
	return usable ? 0 : 2;
}
