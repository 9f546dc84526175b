#include <dlfcn.h>

#include "common/base/key_table.h"
#include "common/flow/step_back.h"
#include "tests/support/tiny_elf.h"
#include "tests/support/unit.h"

enum {
	NO_OPCODE = 0x06,
	LARGEST = TINY_DATA - TINY_CODE,
};

static struct flow_graph *graph_of(const uint8_t *code, size_t size)
{
	AUTO(binary_destroy_at) struct binary *binary = tiny_elf("/tiny", "subject", code, size);

	return flow_graph_of_function(binary,
				      (struct address_range){ TINY_CODE, TINY_CODE + size });
}

/* Makes one instruction unknown. Adds how many follow it, and how many of those are still found. */
static void spoil(uint8_t *code, size_t size, size_t *following, size_t *found)
{
	AUTO(flow_graph_destroy_at) struct flow_graph *whole = graph_of(code, size);
	size_t victim = hash_mix(size, *following) % whole->instructions.count;
	uint64_t address = whole->instructions.at[victim].address;

	code[address - TINY_CODE] = NO_OPCODE;
	AUTO(flow_graph_destroy_at) struct flow_graph *spoiled = graph_of(code, size);

	*following += whole->instructions.count - victim - 1;
	vector_each(at, &spoiled->instructions) {
		if (at->flags & INSTRUCTION_GAP)
			continue;
		/* Some code jumps past a lock prefix. */
		assert_true(flow_graph_find(whole, at->address) != NO_ID ||
			    spoiled->entries[at - spoiled->instructions.at] & ENTERED_BY_JUMP);
		*found += at->address > address;
	}
}

TEST(unknown_bytes_in_a_real_program_cost_little_and_misalign_nothing)
{
	const char *path = "/proc/self/exe";

	/* The real program is this one, so it must be of tiny_elf's kind. */
	if (arch_of_host() != arch_named("x86_64"))
		skip();
	AUTO(binary_destroy_at)
	struct binary *self = binary_create(BINARY_FILE, path, "", elf_file_open(path, ELF_MAPPED));
	size_t following = 0, found = 0;
	uint8_t code[LARGEST];

	vector_each(function, &binary_functions(self)->symbols) {
		size_t size = function->end - function->start;

		if (size <= LARGEST && binary_read_code(self, function->start, code, size))
			spoil(code, size, &following, &found);
	}
	assert_true(following > 1000);
	assert_true(found > following / 2);
}

TEST(random_bytes_are_all_accounted_for_and_can_be_stepped_back_from)
{
	struct registers registers = { .known = UINT16_MAX, .flags_known = true };
	uint64_t words[32];

	for (uint64_t seed = 1; seed <= 500; seed++) {
		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			words[i] = registers.values[i] = hash_mix(hash_mix(seed, 0), i);
		AUTO(flow_graph_destroy_at)
		struct flow_graph *graph = graph_of((uint8_t *)words, sizeof(words));
		AUTO(arena_free) struct arena plans = { 0 };
		uint64_t next = TINY_CODE;

		vector_each(at, &graph->instructions) {
			struct verdict verdict =
				step_back(step_back_plan(graph, at->address, &plans),
					  SKID_INTERRUPT, &registers);

			assert_int_equal(at->address, next);
			assert_false(verdict_address(verdict, ACCESS_LOAD, &registers, 0) &&
				     verdict_stand_in(verdict, &registers, 0));
			next += at->length;
		}
		assert_int_equal(next, TINY_CODE + sizeof(words));
	}
}

static void assert_same_instruction(struct instruction a, struct instruction b)
{
	assert_int_equal(a.address, b.address);
	assert_int_equal(a.length, b.length);
	assert_int_equal(a.flow, b.flow);
	assert_int_equal(a.flags, b.flags);
	assert_int_equal(a.immediate, b.immediate);
	assert_int_equal(a.memory.displacement, b.memory.displacement);
}

TEST(a_compact_graph_gives_the_instructions_of_the_whole_one)
{
	Dl_info libc;
	size_t with_parts = 0, calls_that_stop = 0;

	assert_true(dladdr(stdout, &libc));
	AUTO(binary_destroy_at)
	struct binary *binary = binary_create(BINARY_FILE, libc.dli_fname, "",
					      elf_file_open(libc.dli_fname, ELF_COPIED));

	vector_each(symbol, &binary_functions(binary)->symbols) {
		struct address_range range = { symbol->start, symbol->end };
		AUTO(flow_graph_destroy_at)
		struct flow_graph *whole = flow_graph_of_function(binary, range);
		AUTO(flow_graph_destroy_at)
		struct flow_graph *compact = flow_graph_of_function(binary, range);

		flow_graph_compact(compact);
		with_parts += compact->compact && whole->pieces.count > 1;
		for (uint32_t i = 0; i < whole->instructions.count; i++) {
			struct instruction at = whole->instructions.at[i];

			assert_same_instruction(flow_graph_instruction(compact, i), at);
			for (uint64_t near = at.address - 1; near <= instruction_end(&at); near++)
				assert_int_equal(flow_graph_find(compact, near),
						 flow_graph_find(whole, near));
			calls_that_stop += compact->compact && at.flow == FLOW_STOP &&
					   at.target == OPERAND_IMMEDIATE;
		}
	}
	assert_true(with_parts && calls_that_stop);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unknown_bytes_in_a_real_program_cost_little_and_misalign_nothing),
		cmocka_unit_test(random_bytes_are_all_accounted_for_and_can_be_stepped_back_from),
		cmocka_unit_test(a_compact_graph_gives_the_instructions_of_the_whole_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
