/*
 * Measures how often type recovery is wrong, on the functions that a recording sampled.
 *
 * Where the debug info has a named pointer in an access's base register, the answer is known.
 * For each register in turn, every variable is hidden for as long as it is in that register, and
 * the analysis runs without them. Its answer is wrong unless it is the hidden variable's type,
 * a type that contains it there, or one that it contains.
 *
 * Usage: hidden_variables RECORDING [-v]        Prints one JSON object; -v lists the wrong answers.
 */
#include <inttypes.h>

#include "common/arch/x86_64/x86_64.h"
#include "common/base/text.h"
#include "report/binaries/binary_set.h"
#include "report/profile/load.h"
#include "report/recovery/recovery.h"

struct code_address {
	uint64_t binary;
	uint64_t address;
};

struct score {
	uint64_t known;
	uint64_t answered;
	uint64_t wrong;
};

struct trial {
	struct profile profile;
	struct binary_set binaries;
	KEY_TABLE(struct {
		struct code_address key;
		uint64_t samples;
	}) sampled;
	KEY_SET(struct code_address) functions;
	uint8_t hidden_register;
	bool verbose;
	struct score by_instruction;
	struct score by_sample;
};

static bool trusts(const struct trial *trial, const struct placement *placement)
{
	return placement->anchor != trial->hidden_register || placement->time == ANCHOR_IN_BODY ||
	       (placement->in_memory && (placement->anchor == RSP || placement->anchor == RBP));
}

static void hide_variables(void *owner, struct function_info *function)
{
	size_t kept = 0;

	vector_each(placement, &function->placements)
		if (trusts(owner, placement))
			function->placements.at[kept++] = *placement;
	function->placements.count = kept;
}

/* What a variable in the base register says about the access, if it is inside the pointee. */
static bool known_answer(const struct placement *variable, const struct instruction *access,
			 struct access_shape shape, struct reading *ret)
{
	if (variable->anchor != access->memory.base || variable->time != ANCHOR_NOW ||
	    variable->in_memory || variable->addend || variable->scale ||
	    variable->piece_size < 8 || access->address < variable->code.start ||
	    access->address >= variable->code.end)
		return false;
	struct loaded_pointer pointer =
		layout_pointer_at((struct spot){ variable->type, variable->piece_offset, false });

	if (!pointer.pointee || type_element(pointer.pointee)->is_byte)
		return false;
	struct fact fact = fact_make(
		pointer.pointee, fact_from_pointer(&pointer).position + access->memory.displacement,
		FACT_ALONE);

	return fact_read(&fact, shape, ret);
}

static bool is_part_of(const struct reading *part, const struct reading *whole)
{
	return layout_holds(
		(struct spot){ whole->spot.type, whole->spot.offset - part->spot.offset, true },
		part->spot.type);
}

/* A struct, and the bytes that hold it, are both true. */
static bool is_true(const struct reading *answer, const struct reading *known)
{
	return is_part_of(answer, known) || is_part_of(known, answer) ||
	       answer->spot.type->is_byte || layout_is_storage(answer->spot) ||
	       layout_is_storage(known->spot);
}

static void add_score(struct score *score, uint64_t weight, bool answered, bool wrong)
{
	score->known += weight;
	score->answered += answered * weight;
	score->wrong += wrong * weight;
}

static void judge(struct trial *trial, uint32_t binary, const struct function_info *all,
		  struct analysis *analysis, uint32_t index)
{
	const struct instruction *access = &recovery_graph(analysis)->instructions.at[index];
	struct recovered_access found = recovery_access(analysis, index, 0);
	bool answered = found.outcome == RECOVERY_TYPED, agrees = false;
	struct reading known = { 0 }, candidate;

	vector_each(variable, &all->placements) {
		if (!known_answer(variable, access, found.shape, &candidate))
			continue;
		known = candidate;
		agrees |= answered && is_true(&found.reading, &known);
	}
	if (!known.spot.type)
		return;
	__auto_type sampled = key_table_find(&trial->sampled, { binary, access->address });

	add_score(&trial->by_instruction, 1, answered, answered && !agrees);
	add_score(&trial->by_sample, sampled ? sampled->samples : 0, answered, answered && !agrees);
	if (trial->verbose && answered && !agrees)
		fprintf(stderr,
			"%s %#" PRIx64 " (%" PRIu64 " samples): %s at %" PRId64
			", not %s at %" PRId64 "\n",
			catalog_binary_name(&trial->profile.catalog, binary), access->address,
			sampled ? sampled->samples : 0, found.reading.spot.type->name,
			found.reading.spot.offset, known.spot.type->name, known.spot.offset);
}

static void try_function(struct trial *trial, struct code_address entry)
{
	struct recovery_context context = { trial, &trial->profile.catalog.strings,
					    .edit_function = hide_variables };
	struct binary *binary = binary_set_get(&trial->binaries, entry.binary);
	struct debug_info *info = binary_set_debug_info(&trial->binaries, entry.binary);
	struct function_info all = { 0 };

	debug_info_read_function(info, entry.address, &all);
	for (trial->hidden_register = 0; trial->hidden_register < REGISTER_COUNT;
	     trial->hidden_register++) {
		AUTO(recovery_destroy_at)
		struct analysis *analysis = recovery_analyse(&context, binary, info, entry.address);
		const struct flow_graph *graph = recovery_graph(analysis);

		vector_each(at, &graph->instructions)
			if (at->access && at->memory.base == trial->hidden_register &&
			    !is_register(at->memory.index) && at->memory.form == ADDRESS_PLAIN)
				judge(trial, entry.binary, &all, analysis,
				      at - graph->instructions.at);
	}
	vector_free(&all.ranges);
	vector_free(&all.placements);
}

static void list_sampled_code(struct trial *trial)
{
	vector_each(cell, &trial->profile.cells) {
		uint32_t binary =
			trial->profile.catalog.functions.at[cell->key.function].key.binary;
		struct debug_info *info = binary_set_debug_info(&trial->binaries, binary);
		uint64_t address = cell->key.address + cell->key.blame_offset, entry;

		if (!info || !blame_names_instruction(cell->key.blame) ||
		    !debug_info_function_entry(info, address, &entry))
			continue;
		key_table_get(&trial->sampled, { binary, address })->samples += cell->cost.samples;
		key_table_get(&trial->functions, { binary, entry });
	}
}

static void print_score(const char *name, struct score score, const char *end)
{
	printf("\"%s\": {\"known\": %" PRIu64 ", \"answered\": %" PRIu64 ", \"wrong\": %" PRIu64
	       "}%s",
	       name, score.known, score.answered, score.wrong, end);
}

int main(int argc, char **argv)
{
	struct trial trial = { .binaries.catalog = &trial.profile.catalog, .verbose = argc > 2 };

	text_init();
	AUTO(error_destroy_at)
	struct error *error =
		argc < 2 ? error_new("name a recording")
			 : profile_load(&trial.profile, argv[1],
					&(struct tally_request){ .details = DETAIL_INSTRUCTION },
					(struct load_observer){ 0 });

	if (error) {
		tell_user("hidden_variables", error->message);
		return 2;
	}
	list_sampled_code(&trial);
	vector_each(function, &trial.functions)
		try_function(&trial, function->key);
	printf("{");
	print_score("instructions", trial.by_instruction, ", ");
	print_score("samples", trial.by_sample, "}\n");
	key_table_free(&trial.sampled);
	key_table_free(&trial.functions);
	binary_set_free(&trial.binaries);
	profile_free(&trial.profile);
	return 0;
}
