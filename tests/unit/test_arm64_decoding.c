/* The arm64 decoder: on the forms that capstone lacks or gets wrong, and against it on the rest. */
#include <capstone/capstone.h>

#include "common/arch/arch.h"
#include "common/base/key_table.h"
#include "tests/support/unit.h"

enum {
	ADDRESS = 0x10000,
	LR = 30,
	SP = 31,
	BOTH = ACCESS_LOAD | ACCESS_STORE,
	RANDOM_WORDS = 400000,
};

static struct instruction decoded(uint32_t word)
{
	struct instruction instruction;

	assert_true(arch_named("aarch64")->decode(&word, sizeof(word), ADDRESS, &instruction));
	return instruction;
}

TEST(accesses_are_as_the_manual_has_them)
{
	static const struct {
		uint32_t word;
		uint8_t access, size, base;
		int16_t displacement;
		uint64_t written;
	} rows[] = {
		{ 0xf9000420, ACCESS_STORE, 8, 1, 8, 0 },	 /* str x0, [x1, #8] */
		{ 0xa9410440, ACCESS_LOAD, 16, 2, 16, 3 },	 /* ldp x0, x1, [x2, #16] */
		{ 0xf8410420, ACCESS_LOAD, 8, 1, 0, 3 },	 /* ldr x0, [x1], #16 */
		{ 0xf81f0c20, ACCESS_STORE, 8, 1, -16, BIT(1) }, /* str x0, [x1, #-16]! */
		{ 0xad400420, ACCESS_LOAD, 32, 1, 0, 0 },	 /* ldp q0, q1, [x1] */
		{ 0x4cdf2020, ACCESS_LOAD, 64, 1, 0, BIT(1) },	 /* ld1 {v0-v3}, [x1], #64 */
		{ 0x4d40c820, ACCESS_LOAD, 4, 1, 0, 0 },	 /* ld1r {v0.4s}, [x1] */
		{ 0xc85ffc20, ACCESS_LOAD, 8, 1, 0, BIT(0) },	 /* ldaxr x0, [x1] */
		{ 0xc802fc20, ACCESS_STORE, 8, 1, 0, BIT(2) },	 /* stlxr w2, x0, [x1] */
		{ 0x889ffc20, ACCESS_STORE, 4, 1, 0, 0 },	 /* stlr w0, [x1] */
		{ 0xb8bfc020, ACCESS_LOAD, 4, 1, 0, BIT(0) },	 /* ldapr w0, [x1] */
		{ 0xf8e20020, BOTH, 8, 1, 0, BIT(0) },		 /* ldaddal x2, x0, [x1] */
		{ 0xb822003f, BOTH, 4, 1, 0, 0 },		 /* stadd w2, [x1] */
		{ 0x38228020, BOTH, 1, 1, 0, BIT(0) },		 /* swpb w2, w0, [x1] */
		{ 0x88e2fc20, BOTH, 4, 1, 0, BIT(2) },		 /* casal w2, w0, [x1] */
		{ 0x48227c20, BOTH, 16, 1, 0, BIT(2) | BIT(3) }, /* casp x2, x3, x0, x1, [x1] */
		{ 0xd50b7421, ACCESS_STORE, 64, 1, 0, 0 },	 /* dc zva, x1 */
		{ 0xa400a020, ACCESS_LOAD, 1, 1, 0, 0 },	 /* ld1b {z0.b}, p0/z, [x1] */
		{ 0xe5e24020, ACCESS_STORE, 8, 1, 0, 0 }, /* st1d {z0.d}, p0, [x1, x2, lsl #3] */
		{ 0xf9800420, 0, 8, 1, 8, 0 },		  /* prfm pldl1keep, [x1, #8] */
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct instruction at = decoded(rows[i].word);

		if (at.access != rows[i].access || at.memory.size != rows[i].size ||
		    at.memory.base != rows[i].base || at.written != rows[i].written ||
		    at.memory.displacement != rows[i].displacement)
			fail_msg("%08x", rows[i].word);
	}
}

TEST(signed_pointers_change_no_flow)
{
	assert_int_equal(decoded(0xd65f0bff).flow, FLOW_RETURN);	/* retaa */
	assert_int_equal(decoded(0xd73f0822).flow, FLOW_CALL);		/* blraa x1, x2 */
	assert_int_equal(decoded(0xd61f083f).flow, FLOW_INDIRECT_JUMP); /* braaz x1 */
	assert_int_equal(decoded(0xd503233f).flow, FLOW_NEXT);		/* paciasp */
}

TEST(a_narrow_index_is_extended)
{
	struct registers registers = { .values = { [1] = 0x5000, [2] = 0x7ffffffff }, .known = 6 };

	/* ldr x0, [x1, w2, sxtw #3], and the same with uxtw */
	assert_int_equal(registers_address(&registers, decoded(0xf862d820).memory), 0x4ff8);
	assert_int_equal(registers_address(&registers, decoded(0xf8625820).memory), 0x800004ff8);
}

static uint8_t general_register(unsigned reg)
{
	if (reg >= ARM64_REG_X0 && reg <= ARM64_REG_X28)
		return reg - ARM64_REG_X0;
	if (reg >= ARM64_REG_W0 && reg <= ARM64_REG_W30)
		return reg - ARM64_REG_W0;
	if (reg == ARM64_REG_X29 || reg == ARM64_REG_X30)
		return reg == ARM64_REG_X30 ? LR : LR - 1;
	return reg == ARM64_REG_SP || reg == ARM64_REG_WSP ? SP : OPERAND_NONE;
}

static bool begins_with_any(const char *mnemonic, const char *const *starts)
{
	while (*starts && strncmp(mnemonic, *starts, strlen(*starts)))
		starts++;
	return *starts;
}

/* By the mnemonic, since capstone's own flags for access can't be trusted. */
static bool agrees(const cs_insn *theirs, const struct instruction *ours)
{
	static const char *const only_read[] = { "st", "cm",  "ccm",  "tst", "cb",  "tb",
						 "br", "blr", "ret",  "msr", "sys", "dc",
						 "ic", "at",  "tlbi", "prf", NULL };
	const cs_arm64 *detail = &theirs->detail->arm64;
	const cs_arm64_op *last = &detail->operands[MAX(detail->op_count, 1) - 1];
	uint8_t first = detail->op_count && detail->operands->type == ARM64_OP_REG
				? general_register(detail->operands->reg)
				: OPERAND_NONE;
	bool loads = !strncmp(theirs->mnemonic, "ld", 2),
	     stores = !strncmp(theirs->mnemonic, "st", 2);
	uint64_t named = BIT(LR) | BIT(0) | BIT(1) | BIT(2) | BIT(3);

	if (ours->flags & INSTRUCTION_UNDECODED ||
	    (strcmp(theirs->mnemonic, "dc") && ours->access != loads + 2 * stores))
		return false;
	if (instruction_has_fixed_target(ours))
		return ours->immediate == last->imm;
	for (const cs_arm64_op *op = detail->operands; op <= last; op++) {
		named |= op->type == ARM64_OP_REG ? BIT(general_register(op->reg)) : 0;
		if (op->type != ARM64_OP_MEM)
			continue;
		named |= BIT(ours->memory.base);
		if (ours->memory.base != general_register(op->mem.base) ||
		    ours->memory.index != general_register(op->mem.index) ||
		    ours->memory.displacement != op->mem.disp ||
		    (detail->writeback && !(ours->written & BIT(ours->memory.base))))
			return false;
	}
	return !(ours->written & ~named) && (!is_register(first) || ours->written & BIT(first) ||
					     begins_with_any(theirs->mnemonic, only_read));
}

/* Capstone 5 knows later instructions too, whose mnemonics follow other rules. */
static bool is_comparable(uint32_t word, const struct instruction *ours)
{
	return CS_API_MAJOR == 4 || (ours->access != BOTH && (word >> 25 & 15) > 2 &&
				     !(ours->flags & INSTRUCTION_UNDECODED));
}

TEST(random_words_mean_what_capstone_says)
{
	size_t compared = 0, differing = 0;
	csh capstone;

	assert_int_equal(cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &capstone), CS_ERR_OK);
	cs_option(capstone, CS_OPT_DETAIL, CS_OPT_ON);
	cs_insn *theirs = cs_malloc(capstone);

	for (uint64_t i = 0; i < RANDOM_WORDS; i++) {
		uint32_t word = hash_mix(hash_mix(0, i), 1);
		struct instruction ours = decoded(word);
		const uint8_t *code = (const uint8_t *)&word;

		if (!is_comparable(word, &ours) || !cs_disasm_iter(capstone, &code, &(size_t){ 4 },
								   &(uint64_t){ ADDRESS }, theirs))
			continue;
		compared++;
		if (!agrees(theirs, &ours) && differing++ < 20)
			print_error("%08x: %s %s\n", word, theirs->mnemonic, theirs->op_str);
	}
	cs_free(theirs, 1);
	cs_close(&capstone);
	assert_in_range(compared, RANDOM_WORDS / 4, RANDOM_WORDS);
	assert_int_equal(differing, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(accesses_are_as_the_manual_has_them),
		cmocka_unit_test(signed_pointers_change_no_flow),
		cmocka_unit_test(a_narrow_index_is_extended),
		cmocka_unit_test(random_words_mean_what_capstone_says),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
