#include "common/arch/x86_64/x86_64.h"
#include "common/flow/step_back.h"
#include "tests/support/tiny_elf.h"
#include "tests/support/unit.h"

enum {
	ZERO_FLAG = 1 << 6,
	RESUME_FLAG = 1 << 16,
	NOWHERE = -1,
	BIAS = 0x70000000,
};

struct outcome {
	enum blame blame;
	int64_t offset; /* of the blamed instruction in the function, or NOWHERE */
	unsigned access;
	uint64_t load_address;
	uint64_t store_address;
	uint64_t stand_in;
	unsigned site_flags;
};

static struct outcome sample_at(const void *code, size_t size, uint64_t offset, enum skid skid,
				struct registers registers)
{
	AUTO(binary_destroy_at) struct binary *binary = tiny_elf("/tiny", "subject", code, size);
	struct address_range function = { TINY_CODE, TINY_CODE + size };
	AUTO(flow_graph_destroy_at)
	struct flow_graph *graph = flow_graph_build(binary, &function, 1);
	AUTO(arena_free) struct arena plans = { 0 };
	struct step_back_plan *plan = step_back_plan(graph, TINY_CODE + offset, &plans);

	if (plan && skid == SKID_AT_STALL)
		step_back_plan_for_stall(plan, graph);
	struct verdict verdict = step_back(plan, skid, &registers);

	return (struct outcome){
		verdict.blame,
		verdict.instruction ? (int64_t)verdict.instruction->address - TINY_CODE : NOWHERE,
		verdict.access,
		verdict_address(verdict, ACCESS_LOAD, &registers, BIAS),
		verdict_address(verdict, ACCESS_STORE, &registers, BIAS),
		verdict_stand_in(verdict, &registers, BIAS),
		verdict.site_flags,
	};
}

static struct registers only_flags(uint64_t flags)
{
	return (struct registers){ .flags = flags, .flags_known = true };
}

static struct registers all_registers(uint64_t flags)
{
	return (struct registers){
		.values = { [RAX] = 1, [RCX] = 3, [RSI] = 0x5000, [RDI] = 0x9000 },
		.known = UINT16_MAX,
		.flags = flags,
		.flags_known = true,
	};
}

#define TICK(code, offset, registers) sample_at(CODE(code), offset, SKID_INTERRUPT, registers)
#define assert_blames(sample, why, where)                                                          \
	do {                                                                                       \
		struct outcome outcome = sample;                                                   \
		assert_int_equal(outcome.blame, why);                                              \
		assert_int_equal(outcome.offset, where);                                           \
	} while (0)

static const char straight[] = "\x48\x8b\x44\xcf\x10" /*  0: mov rax, [rdi+rcx*8+16] */
			       "\x48\x89\x06"	      /*  5: mov [rsi], rax */
			       "\x48\x8b\x7f\x08"     /*  8: mov rdi, [rdi+8] */
			       "\x8b\x05\x00\x10\0\0" /* 12: mov eax, [rip+0x1000] */
			       "\xff\xd0"	      /* 18: call rax */
			       "\xc3";		      /* 20: ret */

TEST(a_straight_line_blames_the_instruction_before)
{
	assert_blames(TICK(straight, 5, only_flags(0)), BLAME_PREVIOUS, 0);
	assert_int_equal(TICK(straight, 5, only_flags(0)).access, ACCESS_LOAD);
	assert_blames(TICK(straight, 8, only_flags(0)), BLAME_PREVIOUS, 5);
	assert_int_equal(TICK(straight, 8, only_flags(0)).access, ACCESS_STORE);
}

TEST(nothing_is_guessed_at_an_entry_or_a_return_or_inside_an_instruction)
{
	assert_blames(TICK(straight, 0, only_flags(0)), BLAME_AMBIGUOUS, NOWHERE);
	assert_blames(TICK(straight, 20, only_flags(0)), BLAME_RETURN, NOWHERE);
	assert_blames(TICK(straight, 1, only_flags(0)), BLAME_NO_CODE, NOWHERE);
	assert_blames(TICK("\x06\x90\x90", 2, only_flags(0)), BLAME_NO_CODE, NOWHERE);
}

TEST(the_resume_flag_marks_an_instruction_that_will_run_again)
{
	assert_blames(TICK(straight, 5, only_flags(RESUME_FLAG)), BLAME_RETRIED, 5);
	assert_blames(sample_at(CODE(straight), 5, SKID_ONE_INSTRUCTION, only_flags(RESUME_FLAG)),
		      BLAME_PREVIOUS, 0);
}

#define STALL(code, offset) sample_at(CODE(code), offset, SKID_AT_STALL, all_registers(0))

TEST(a_cpu_that_reports_the_stall_needs_no_step_back)
{
	assert_blames(STALL(straight, 0), BLAME_EXACT, 0);
	assert_int_equal(STALL(straight, 8).access, ACCESS_LOAD);
	assert_int_equal(STALL(straight, 8).load_address, 0x9008);
	assert_int_equal(STALL(straight, 12).load_address, BIAS + TINY_CODE + 18 + 0x1000);
	assert_true(STALL(straight, 20).site_flags & SITE_ON_STACK);
	assert_blames(STALL(straight, 1), BLAME_NO_CODE, NOWHERE);
	assert_blames(STALL("\x90\xf3\xa4\xc3", 1), BLAME_REPEATING, 1); /* nop; rep movsb */
	/* mov [rsi], rax; mov [rsp], rax: the second waits only for the first. */
	assert_int_equal(STALL("\x48\x89\x06\x48\x89\x04\x24\xc3", 3).access, 0);
}

TEST(the_data_address_needs_its_registers_intact)
{
	assert_int_equal(TICK(straight, 5, all_registers(0)).load_address, 0x9000 + 3 * 8 + 16);
	assert_int_equal(TICK(straight, 8, all_registers(0)).store_address, 0x5000);
	assert_int_equal(TICK(straight, 5, only_flags(0)).load_address, 0);
	assert_int_equal(TICK(straight, 12, all_registers(0)).load_address, 0);
	assert_int_equal(TICK(straight, 8, all_registers(RESUME_FLAG)).load_address, 0x9008);
	assert_int_equal(TICK(straight, 18, all_registers(0)).load_address,
			 BIAS + TINY_CODE + 18 + 0x1000);
}

static const char skipping[] = "\x85\xc0" /* 0: test eax, eax */
			       "\x74\x02" /* 2: je 6 */
			       "\x8b\x17" /* 4: mov edx, [rdi] */
			       "\xc3";	  /* 6: ret */

TEST(the_flags_say_which_way_led_to_a_branch_target)
{
	assert_blames(TICK(skipping, 6, only_flags(0)), BLAME_PREVIOUS, 4);
	assert_blames(TICK(skipping, 6, only_flags(ZERO_FLAG)), BLAME_PREVIOUS, 2);
	assert_blames(TICK(skipping, 6, (struct registers){ 0 }), BLAME_AMBIGUOUS, NOWHERE);
}

TEST(a_trap_can_only_follow_an_access)
{
	assert_blames(sample_at(CODE(skipping), 6, SKID_ONE_INSTRUCTION, (struct registers){ 0 }),
		      BLAME_PREVIOUS, 4);
}

TEST(ways_that_the_flags_cannot_tell_apart_are_ambiguous)
{
	static const char with_access[] = "\x74\x02"	/* 0: je 4 */
					  "\x03\x17"	/* 2: add edx, [rdi] */
					  "\xc3";	/* 4: ret */
	static const char without_access[] = "\x74\x02" /* 0: je 4 */
					     "\x01\xca" /* 2: add edx, ecx */
					     "\xc3";	/* 4: ret */
	struct registers sum_is_not_zero = all_registers(ZERO_FLAG);

	assert_blames(TICK(with_access, 4, only_flags(ZERO_FLAG)), BLAME_AMBIGUOUS, NOWHERE);
	assert_blames(TICK(with_access, 4, only_flags(0)), BLAME_PREVIOUS, 2);
	assert_blames(TICK(without_access, 4, only_flags(ZERO_FLAG)), BLAME_NOT_MEMORY, NOWHERE);
	sum_is_not_zero.values[RDX] = 5;
	assert_blames(TICK(with_access, 4, sum_is_not_zero), BLAME_PREVIOUS, 0);
}

TEST(a_fused_compare_is_blamed_on_both_sides_of_its_branch)
{
	static const char fused[] = "\x39\x47\x04" /* 0: cmp [rdi+4], eax */
				    "\x74\x01"	   /* 3: je 6 */
				    "\xc3"	   /* 5: ret */
				    "\xc3";	   /* 6: ret */

	assert_blames(TICK(fused, 3, only_flags(0)), BLAME_PREVIOUS, 0);
	assert_blames(TICK(fused, 5, only_flags(0)), BLAME_FUSED, 0);
	assert_blames(TICK(fused, 6, only_flags(ZERO_FLAG)), BLAME_FUSED, 0);
	assert_int_equal(TICK(fused, 5, all_registers(0)).load_address, 0x9004);
}

TEST(padding_before_a_branch_target_is_no_way_in)
{
	static const char padded[] = "\xeb\x01" /* 0: jmp 3 */
				     "\x90"	/* 2: nop */
				     "\xc3";	/* 3: ret */

	assert_blames(TICK(padded, 3, only_flags(0)), BLAME_PREVIOUS, 0);
}

TEST(a_repeating_instruction_is_its_own_culprit)
{
	static const char after_arithmetic[] = "\x01\xd1" /* 0: add ecx, edx */
					       "\xf3\xa4" /* 2: rep movsb */
					       "\xc3";
	static const char after_load[] = "\x8b\x0a" /* 0: mov ecx, [rdx] */
					 "\xf3\xa4" /* 2: rep movsb */
					 "\xc3";
	struct outcome copying = TICK(after_arithmetic, 2, all_registers(0));

	assert_blames(copying, BLAME_REPEATING, 2);
	assert_int_equal(copying.load_address, 0x5000);
	assert_int_equal(copying.store_address, 0x9000);
	assert_blames(TICK(after_load, 2, only_flags(RESUME_FLAG)), BLAME_REPEATING, 2);
	assert_blames(TICK(after_load, 2, only_flags(0)), BLAME_AMBIGUOUS, NOWHERE);
}

static struct registers loaded(uint64_t rax)
{
	struct registers registers = all_registers(0);

	registers.values[RAX] = rax;
	return registers;
}

/* These end with a load into rax, and a ret on which the tick lands. */
#define AT_END(code, registers) TICK(code "\xc3", sizeof(code) - 1, registers)
#define LOAD_NEXT "\x48\x8b\x40\x08" /* mov rax, [rax+8] */
#define LOAD_ITEM "\x8b\x04\x86"     /* mov eax, [rsi+rax*4] */

TEST(a_lost_address_is_recovered_from_the_code_before)
{
	struct registers wide = loaded(7);

	/* mov rax, rdi; and mov rdi, rax */
	assert_int_equal(AT_END("\x48\x89\xf8" LOAD_NEXT, loaded(7)).load_address, 0x9008);
	assert_int_equal(AT_END("\x48\x89\xc7" LOAD_NEXT, loaded(7)).load_address, 0x9008);
	/* lea rdi, [rax+16]; add rdi, 1 */
	assert_int_equal(
		AT_END("\x48\x8d\x78\x10\x48\x83\xc7\x01" LOAD_NEXT, loaded(7)).load_address,
		0x9008 - 17);
	/* lea rax, [rdi+rcx*8+16] */
	assert_int_equal(AT_END("\x48\x8d\x44\xcf\x10" LOAD_NEXT, loaded(7)).load_address,
			 0x9008 + 3 * 8 + 16);
	/* mov eax, edi; or eax, ecx; which is not replayed. Then with "and". */
	wide.values[RDI] = 0xf00000006;
	assert_int_equal(AT_END("\x89\xf8\x09\xc8" LOAD_ITEM, wide).load_address, 0);
	assert_int_equal(AT_END("\x89\xf8\x21\xc8" LOAD_ITEM, wide).load_address, 0x5000 + 2 * 4);
	assert_int_equal(AT_END("\x89\xf8" LOAD_ITEM, wide).load_address, 0x5000 + 6 * 4);
	assert_int_equal(AT_END("\x48\x89\xf8" LOAD_NEXT, loaded(7)).stand_in, 0);
}

TEST(a_lost_index_is_widened_and_shifted_as_the_code_did_it)
{
	struct registers minus_16 = loaded(7);

	minus_16.values[RDX] = 0x1fffffff0;
	/* movzx eax, dl; and movsxd rax, edx */
	assert_int_equal(AT_END("\x0f\xb6\xc2" LOAD_ITEM, minus_16).load_address,
			 0x5000 + 0xf0 * 4);
	assert_int_equal(AT_END("\x48\x63\xc2" LOAD_ITEM, minus_16).load_address, 0x5000 - 16 * 4);
	/* mov eax, edx; then shr eax, 28; or sar eax, cl and cdqe */
	assert_int_equal(AT_END("\x89\xd0\xc1\xe8\x1c" LOAD_ITEM, minus_16).load_address,
			 0x5000 + 15 * 4);
	assert_int_equal(AT_END("\x89\xd0\xd3\xf8\x48\x98" LOAD_ITEM, minus_16).load_address,
			 0x5000 - 2 * 4);
}

TEST(a_copy_that_may_differ_recovers_nothing)
{
	/* mov rax, rdi; then xor edi, esi; or a call; or a way round it */
	assert_int_equal(AT_END("\x48\x89\xf8\x31\xf7" LOAD_NEXT, loaded(7)).load_address, 0);
	assert_int_equal(AT_END("\x48\x89\xf8\xff\xd3" LOAD_NEXT, loaded(7)).load_address, 0);
	assert_int_equal(AT_END("\x74\x03\x48\x89\xf8" LOAD_NEXT, loaded(7)).load_address, 0);
	/* mov edi, eax; and mov ax, di */
	assert_int_equal(AT_END("\x89\xc7" LOAD_NEXT, loaded(7)).load_address, 0);
	assert_int_equal(AT_END("\x66\x89\xf8" LOAD_NEXT, loaded(7)).load_address, 0);
	assert_int_equal(AT_END("\x48\x89\xf8" LOAD_NEXT, only_flags(0)).load_address, 0);
}

TEST(the_next_link_stands_in_for_a_chase)
{
	static const char list[] = LOAD_NEXT "\x48\x85\xc0" /* 4: test rax, rax */
					     "\x75\xf7"	    /* 7: jne 0 */
					     "\xc3";
	static const char unoptimised[] = "\x48\x8b\x45\xf8" /*  0: mov rax, [rbp-8] */
		LOAD_NEXT "\x48\x89\x45\xf8"		     /*  8: mov [rbp-8], rax */
					  "\xeb\xf2";	     /* 12: jmp 0 */
	static const char indexes[] = LOAD_ITEM "\x90\xeb\xfa";

	assert_int_equal(TICK(list, 4, loaded(0x770000)).stand_in, 0x770008);
	assert_int_equal(TICK(list, 4, loaded(0x770000)).load_address, 0);
	assert_int_equal(TICK(unoptimised, 8, loaded(0x770000)).stand_in, 0x770008);
	assert_int_equal(TICK(indexes, 3, loaded(0x10000)).stand_in, 0x45000);
	assert_int_equal(TICK(LOAD_NEXT LOAD_NEXT LOAD_NEXT, 4, loaded(0x770000)).stand_in,
			 0x770008);
	assert_int_equal(TICK(list, 4, loaded(0)).stand_in, 0);
	assert_int_equal(TICK(list, 4, loaded(0x770001)).stand_in, 0);
	assert_int_equal(TICK(list, 4, loaded(0x7465726365730000)).stand_in, 0);
}

TEST(loaded_data_that_is_no_link_is_never_a_stand_in)
{
	assert_int_equal(AT_END(LOAD_NEXT, loaded(0x770000)).stand_in, 0);
	assert_int_equal(TICK(LOAD_NEXT LOAD_NEXT "\xc3", 4, loaded(0x770000)).stand_in, 0);
	/* In a loop, but with mov rax, [rdi] or with xor rax, rdi on the way round. */
	assert_int_equal(TICK(LOAD_NEXT "\x48\x8b\x07\xeb\xf7", 4, loaded(0x770000)).stand_in, 0);
	assert_int_equal(TICK(LOAD_NEXT "\x48\x31\xf8\xeb\xf7", 4, loaded(0x770000)).stand_in, 0);
}

TEST(an_index_stands_in_for_a_lost_base)
{
#define LOAD_INDEXED "\x48\x8b\x44\xc8\x10" /* mov rax, [rax+rcx*8+16] */
	uint64_t here = AT_END(LOAD_INDEXED, loaded(0x770000)).stand_in;

	assert_int_equal(here >> 62, 1);
	assert_int_equal(here % BIT(36), 3 * 8 + 16);
	assert_int_equal(here, AT_END(LOAD_INDEXED, loaded(5)).stand_in);
	assert_int_not_equal(here, AT_END("\x90" LOAD_INDEXED, loaded(5)).stand_in);
	/* mov rax, [rax+rcx] */
	assert_int_equal(AT_END("\x48\x8b\x04\x08", loaded(5)).stand_in, 0);
}

TEST(loads_are_flagged_where_a_misprediction_would_land)
{
#define ADD "\x01\xca" /* add edx, ecx */
#define FLAGS_AFTER(code) AT_END(ADD ADD ADD ADD ADD ADD code LOAD_NEXT, only_flags(0)).site_flags
	assert_int_equal(FLAGS_AFTER(""), 0);
	assert_int_equal(FLAGS_AFTER("\x74\x7f"), SITE_AFTER_BRANCH);
	assert_int_equal(FLAGS_AFTER("\x74\x01\xc3"), SITE_AFTER_BRANCH);
	assert_int_equal(FLAGS_AFTER("\x74\x7f\x90\xeb\x00"), SITE_AFTER_BRANCH);
	assert_int_equal(FLAGS_AFTER("\x90\xeb\x00"), 0);
	assert_int_equal(FLAGS_AFTER("\x74\x7f" ADD ADD), SITE_NEAR_BRANCH);
	assert_int_equal(FLAGS_AFTER("\x74\x7f" LOAD_NEXT), 0);
	/* push rax */
	assert_int_equal(AT_END(ADD ADD ADD ADD ADD ADD "\x50", only_flags(0)).site_flags,
			 SITE_ON_STACK);
	/* 0: mov [rdi], edx; 2: not edx; 4: jne 0 */
	assert_int_equal(TICK("\x89\x17\xf7\xd2\x75\xfa\xc3", 2, only_flags(0)).site_flags,
			 SITE_NEAR_BRANCH);
	/* endbr64 */
	assert_int_equal(AT_END("\xf3\x0f\x1e\xfa" LOAD_NEXT, only_flags(0)).site_flags,
			 SITE_AFTER_BRANCH);
}

#define LOAD "\x8b\x17"	 /* mov edx, [rdi] */
#define STORE "\x89\x17" /* mov [rdi], edx */
/* 0: first; 2: ret; 3: second; 5: third; 7: jmp 2 */
#define JOINING(first, second, third)                                                              \
	TICK(first "\xc3" second third "\xeb\xf9", 2, all_registers(0))
#define NOT "\xf7\xd2" /* not edx */
#define NOP "\x66\x90"

TEST(a_jump_that_follows_a_load_gives_way_to_the_other_candidate)
{
	assert_blames(JOINING(LOAD, NOT, LOAD), BLAME_PREVIOUS, 0);
	assert_blames(JOINING(LOAD, LOAD, NOP), BLAME_PREVIOUS, 0);
	assert_int_equal(JOINING(LOAD, NOT, LOAD).load_address, 0x9000);
	/* mov edx, [rcx], where rcx is 3: control must have come the other way. */
	assert_int_equal(JOINING("\x8b\x11", NOT, LOAD).load_address, 0);
	assert_blames(JOINING(LOAD, LOAD, NOT), BLAME_AMBIGUOUS, NOWHERE);
	assert_blames(JOINING(NOP, NOT, NOT), BLAME_NOT_MEMORY, NOWHERE);
}

TEST(an_ambiguous_tick_has_the_access_that_all_its_candidates_make)
{
	static const char two_loads[] = "\x39\x07" /* 0: cmp [rdi], eax */
					"\x74\x02" /* 2: je 6 */
					"\x3b\x06" /* 4: cmp eax, [rsi] */
					"\xc3";

	assert_blames(TICK(two_loads, 6, only_flags(ZERO_FLAG)), BLAME_AMBIGUOUS, NOWHERE);
	assert_int_equal(TICK(two_loads, 6, only_flags(ZERO_FLAG)).access, ACCESS_LOAD);
	assert_blames(JOINING(STORE, NOT, STORE), BLAME_AMBIGUOUS, NOWHERE);
	assert_int_equal(JOINING(STORE, NOT, STORE).access, ACCESS_STORE);
	assert_int_equal(JOINING(LOAD, NOT, STORE).access, 0);
	assert_int_equal(JOINING(LOAD, NOT, NOT).access, 0);
}

TEST(a_tick_after_an_unseen_jump_is_ambiguous_only_if_that_may_load)
{
	char many_ways[2 * 20 + 1] = { [2 * 20] = '\xc3' };

	/* jmp rax, or jmp [rax]; and then code that only it can reach */
	assert_blames(TICK("\xff\xe0" LOAD "\xc3", 2, only_flags(0)), BLAME_NOT_MEMORY, NOWHERE);
	assert_blames(TICK("\xff\x20" LOAD "\xc3", 2, only_flags(0)), BLAME_AMBIGUOUS, NOWHERE);
	for (int i = 0; i < 20; i++)
		memcpy(many_ways + 2 * i, (char[]){ 0x74, (char)(2 * (19 - i)) }, 2);
	assert_blames(sample_at(many_ways, sizeof(many_ways), 40, SKID_INTERRUPT, only_flags(0)),
		      BLAME_NOT_MEMORY, NOWHERE);
	memcpy(many_ways + 38, (char[]){ '\x8b', 0x17 }, 2);
	assert_blames(sample_at(many_ways, sizeof(many_ways), 40, SKID_INTERRUPT, only_flags(0)),
		      BLAME_AMBIGUOUS, NOWHERE);
}

/* The first 8 bytes are the symbol `name`, and the rest is f. */
static struct verdict tick_in_parts(const char *name, const char *code, size_t size,
				    uint64_t offset, struct arena *plans)
{
	AUTO(binary_destroy_at) struct binary *binary = tiny_elf("/tiny", "part", code, size);
	struct registers registers = only_flags(0);

	binary_functions(binary);
	binary->functions.symbols.at->end = TINY_CODE + 8;
	binary->functions.symbols.at->name = name;
	symbol_table_add(&binary->functions,
			 (struct symbol){ TINY_CODE + 8, TINY_CODE + size, "f", .sized = true });
	const struct symbol *part = binary_function_at(binary, TINY_CODE + offset);
	AUTO(flow_graph_destroy_at)
	struct flow_graph *graph =
		flow_graph_of_function(binary, (struct address_range){ part->start, part->end });

	return step_back(step_back_plan(graph, TINY_CODE + offset, plans), SKID_INTERRUPT,
			 &registers);
}

TEST(jumps_between_a_function_and_its_cold_part_are_followed)
{
	static const char parts[] = NOT NOT NOT "\xeb\x06" /*  0: f.cold; 6: jmp 14 */
						"\x39\x07" /*  8: f: cmp [rdi], eax */
						"\x75\xf4" /* 10: jne 0 */
		LOAD "\xc3";
	static const char one_way[] = NOT NOT NOT "\x0f\x0b" /* 6: ud2 */
						  "\x39\x07\x75\xf4\xc3";
	AUTO(arena_free) struct arena plans = { 0 };

	assert_int_equal(tick_in_parts("f.cold", CODE(parts), 14, &plans).instruction->address,
			 TINY_CODE + 6);
	assert_int_equal(tick_in_parts("", CODE(parts), 14, &plans).instruction->address,
			 TINY_CODE + 6);
	assert_int_equal(tick_in_parts("f.cold", CODE(parts), 0, &plans).instruction->address,
			 TINY_CODE + 8);
	assert_int_equal(tick_in_parts("f.cold", CODE(one_way), 0, &plans).blame, BLAME_FUSED);
	/* Any other function may be called. */
	assert_int_equal(tick_in_parts("g", CODE(one_way), 0, &plans).blame, BLAME_AMBIGUOUS);
	assert_int_equal(tick_in_parts("f.cold", CODE(parts), 8, &plans).blame, BLAME_AMBIGUOUS);
}

#define UNKNOWN "\xc4\xe2\x77\xff\xd0"		  /* VEX, with registers */
#define UNKNOWN_ACCESS "\xc4\xe2\x77\xff\x47\x08" /* the same with [rdi+8] */

TEST(decoding_goes_on_after_an_unknown_instruction_whose_length_is_plain)
{
	assert_blames(AT_END(UNKNOWN LOAD, only_flags(0)), BLAME_PREVIOUS, 5);
	assert_blames(AT_END(UNKNOWN, only_flags(0)), BLAME_PREVIOUS, 0);
	assert_blames(AT_END(UNKNOWN_ACCESS, only_flags(0)), BLAME_NO_CODE, NOWHERE);
	assert_blames(TICK(UNKNOWN_ACCESS, 0, only_flags(RESUME_FLAG)), BLAME_NO_CODE, NOWHERE);
	/* mov rax, rdi; which it may have changed */
	assert_int_equal(AT_END("\x48\x89\xf8" UNKNOWN LOAD_NEXT, loaded(7)).load_address, 0);
}

#define TEN_ADDS ADD ADD ADD ADD ADD ADD ADD ADD ADD ADD

TEST(decoding_resumes_only_where_an_instruction_must_start)
{
	/* The bad byte is skipped by a je; lies before a loop; or is followed by much code. */
	assert_blames(AT_END("\x74\x01\x06" LOAD, only_flags(0)), BLAME_PREVIOUS, 3);
	assert_blames(TICK("\x06" LOAD TEN_ADDS TEN_ADDS "\x75\xd4\xc3", 3, only_flags(0)),
		      BLAME_PREVIOUS, 1);
	assert_blames(AT_END("\x06" TEN_ADDS TEN_ADDS LOAD, only_flags(0)), BLAME_PREVIOUS, 41);
	assert_blames(AT_END("\x06" LOAD, only_flags(0)), BLAME_NO_CODE, NOWHERE);
	/* After a ret it may be data, of any length. */
	assert_blames(AT_END("\xc3\x06" TEN_ADDS TEN_ADDS LOAD, only_flags(0)), BLAME_NO_CODE,
		      NOWHERE);
}

TEST(a_gap_may_jump_into_the_code_after_it)
{
	/* 0: je 5; 2: bad; 3: jmp 7, or not; 5: load; 7: ret */
	assert_blames(AT_END("\x74\x03\x06" ADD LOAD, only_flags(0)), BLAME_PREVIOUS, 5);
	assert_blames(AT_END("\x74\x03\x06\xeb\x02" LOAD, only_flags(0)), BLAME_AMBIGUOUS, NOWHERE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_straight_line_blames_the_instruction_before),
		cmocka_unit_test(
			nothing_is_guessed_at_an_entry_or_a_return_or_inside_an_instruction),
		cmocka_unit_test(the_resume_flag_marks_an_instruction_that_will_run_again),
		cmocka_unit_test(a_cpu_that_reports_the_stall_needs_no_step_back),
		cmocka_unit_test(the_data_address_needs_its_registers_intact),
		cmocka_unit_test(the_flags_say_which_way_led_to_a_branch_target),
		cmocka_unit_test(a_trap_can_only_follow_an_access),
		cmocka_unit_test(ways_that_the_flags_cannot_tell_apart_are_ambiguous),
		cmocka_unit_test(a_fused_compare_is_blamed_on_both_sides_of_its_branch),
		cmocka_unit_test(padding_before_a_branch_target_is_no_way_in),
		cmocka_unit_test(a_repeating_instruction_is_its_own_culprit),
		cmocka_unit_test(a_lost_address_is_recovered_from_the_code_before),
		cmocka_unit_test(a_lost_index_is_widened_and_shifted_as_the_code_did_it),
		cmocka_unit_test(a_copy_that_may_differ_recovers_nothing),
		cmocka_unit_test(the_next_link_stands_in_for_a_chase),
		cmocka_unit_test(loaded_data_that_is_no_link_is_never_a_stand_in),
		cmocka_unit_test(an_index_stands_in_for_a_lost_base),
		cmocka_unit_test(loads_are_flagged_where_a_misprediction_would_land),
		cmocka_unit_test(a_jump_that_follows_a_load_gives_way_to_the_other_candidate),
		cmocka_unit_test(an_ambiguous_tick_has_the_access_that_all_its_candidates_make),
		cmocka_unit_test(a_tick_after_an_unseen_jump_is_ambiguous_only_if_that_may_load),
		cmocka_unit_test(jumps_between_a_function_and_its_cold_part_are_followed),
		cmocka_unit_test(
			decoding_goes_on_after_an_unknown_instruction_whose_length_is_plain),
		cmocka_unit_test(decoding_resumes_only_where_an_instruction_must_start),
		cmocka_unit_test(a_gap_may_jump_into_the_code_after_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
