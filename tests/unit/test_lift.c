/* The effects of x86-64 instructions, written out as text. */
#include <inttypes.h>

#include "common/base/buffer.h"
#include "tests/support/tiny_elf.h"
#include "tests/support/unit.h"

static void put_operand(byte_buffer *text, uint8_t operand, int64_t immediate)
{
	static const char *const names[] = {
		"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp"
	};

	if (operand < ARRAY_SIZE(names))
		buffer_printf(text, "%s", names[operand]);
	else if (is_memory(operand))
		buffer_printf(text, "M%d", operand - OPERAND_MEMORY);
	else if (operand == OPERAND_IMMEDIATE)
		buffer_printf(text, "%" PRId64, immediate);
	else
		buffer_printf(text, operand == OPERAND_NONE ? "_" : "?");
}

static void put_access(byte_buffer *text, const struct memory_access *access)
{
	static const char *const kinds[] = { "name", "load", "store", "update" };

	buffer_printf(text, "%s%s%s[", access->is_implied ? "implied " : "",
		      access->is_atomic ? "atomic " : "", kinds[access->kinds]);
	put_operand(text, access->place.base, 0);
	buffer_printf(text, "%+" PRId64 "]; ", access->place.displacement);
}

static void put_effect(byte_buffer *text, const struct effect *effect)
{
	static const char *const kinds[] = {
		[EFFECT_OTHER] = "other",
		[EFFECT_COPY] = "copy",
		[EFFECT_SET_BITS] = "bits",
		[EFFECT_MASK] = "mask",
		[EFFECT_CHOICE] = "choice",
		[EFFECT_BOOLEAN] = "boolean",
		[EFFECT_EXTEND] = "extend",
		[EFFECT_ADDRESS] = "address",
		[EFFECT_SUM] = "sum",
		[EFFECT_PRODUCT] = "product",
		[EFFECT_SHIFT_RIGHT] = "shift",
		[EFFECT_TEST] = "test",
		[EFFECT_ARITHMETIC] = "arithmetic",
	};

	put_operand(text, effect->to, 0);
	buffer_printf(text, " = %s%d(", kinds[effect->kind], effect->width);
	put_operand(text, effect->a, effect->immediate);
	buffer_printf(text, ", ");
	if (effect->kind == EFFECT_SUM && effect->factor != 1)
		buffer_printf(text, "%d*", effect->factor);
	put_operand(text, effect->b, effect->immediate);
	buffer_printf(text, "); ");
}

static char *lifted(const void *code, size_t size)
{
	const struct arch *arch = arch_named("x86_64");
	struct instruction instruction;
	struct effects effects;
	byte_buffer text = { 0 };

	assert_true(arch->decode(code, size, TINY_CODE, &instruction));
	assert_int_equal(instruction.length, size);
	arch_lift(arch, &instruction, &effects);
	for (size_t i = 0; i < effects.access_count; i++)
		put_access(&text, &effects.accesses[i]);
	each_effect(effect, &effects)
		put_effect(&text, effect);
	for (int reg = 0; reg < MOST_REGISTERS; reg++) {
		if (!(effects.clobbered & BIT(reg)))
			continue;
		put_operand(&text, reg, 0);
		buffer_printf(&text, reg == effects.repeats ? " counts; " : " lost; ");
	}
	text.count -= MIN(text.count, strlen("; "));
	return buffer_string(&text);
}

#define assert_lifts(code, wanted)                                                                 \
	do {                                                                                       \
		AUTO_FREE char *text = lifted(CODE(code));                                         \
		assert_string_equal(text, wanted);                                                 \
	} while (0)

/* clang-format off */
TEST(moves_are_copies)
{
	assert_lifts("\x48\x89\xf8", "rax = copy8(rdi, _)");
	assert_lifts("\x8b\x47\x08", "load[rdi+8]; rax = copy4(M0, _)");
	assert_lifts("\x48\xc7\x07\x05\0\0\0", "store[rdi+0]; M0 = copy8(5, _)");
	assert_lifts("\x0f\xb6\xc1", "rax = extend4(rcx, _)");
	assert_lifts("\x48\x8d\x47\x10", "name[rdi+16]; rax = address8(M0, _)");
	assert_lifts("\x31\xc0", "rax = copy4(_, _)"); /* xor %eax, %eax */
	assert_lifts("\x48\x87\xfe", "rsi = copy8(rdi, _); rdi = copy8(rsi, _)"); /* xchg */
	assert_lifts("\x48\x0f\x44\xc7", "rax = choice8(rax, rdi)");
}

TEST(linear_arithmetic_is_a_sum)
{
	assert_lifts("\x48\x01\x47\x08", "update[rdi+8]; M0 = sum8(M0, rax)");
	assert_lifts("\x48\x29\xf7", "rdi = sum8(rdi, -1*rsi)");
	assert_lifts("\x48\xff\xc9", "rcx = sum8(rcx, -1)"); /* dec */
	assert_lifts("\x48\xc1\xe6\x05", "rsi = sum8(_, 32*rsi)"); /* shl $5 */
	assert_lifts("\x48\x6b\xc6\x18", "rax = sum8(_, 24*rsi)"); /* imul $24 */
	assert_lifts("\x48\xf7\xd8", "rax = sum8(_, -1*rax)"); /* neg */
}

TEST(other_arithmetic_keeps_its_operands)
{
	assert_lifts("\x48\xd3\xe6", "rsi = arithmetic8(rsi, rcx)"); /* shl %cl */
	assert_lifts("\x48\xc1\xe8\x03", "rax = shift8(rax, 3)");
	assert_lifts("\x48\x0f\xaf\xc6", "rax = product8(rax, rsi)");
	assert_lifts("\x48\xf7\xee", "rax = arithmetic8(rsi, rax); rdx = arithmetic8(rsi, rax)");
	assert_lifts("\x48\x83\xe4\xf0", "rsp = mask8(rsp, -16)");
	assert_lifts("\x80\x0f\x04", "update[rdi+0]; M0 = bits1(M0, 4)");
	assert_lifts("\xf6\x07\x01", "load[rdi+0]; _ = test1(M0, 1)");
	assert_lifts("\x39\x06", "load[rsi+0]; _ = arithmetic4(M0, rax)"); /* cmp */
	assert_lifts("\x0f\x94\xc0", "rax = boolean1(rax, ?)");
}

TEST(the_stack_instructions_are_several_effects)
{
	assert_lifts("\x53", "implied store[rsp-8]; M0 = copy8(rbx, _); rsp = sum8(rsp, -8)");
	assert_lifts("\x5b", "implied load[rsp+0]; rbx = copy8(M0, _); rsp = sum8(rsp, 8)");
	assert_lifts("\xff\x37",
		     "load[rdi+0]; implied store[rsp-8]; M1 = copy8(M0, _); rsp = sum8(rsp, -8)");
	assert_lifts("\x9c", "implied store[rsp-8]; M0 = copy8(?, _); rsp = sum8(rsp, -8)");
	assert_lifts("\xc9",
		     "implied load[rbp+0]; rbp = copy8(M0, _); rsp = sum8(rbp, 8)");
}

TEST(a_string_instruction_has_an_access_for_each_pointer)
{
	assert_lifts("\xf3\x48\xa5", "load[rsi+0]; store[rdi+0]; M1 = copy8(M0, _); "
				     "rcx counts; rsi lost; rdi lost");
	assert_lifts("\xa6", "load[rsi+0]; load[rdi+0]; _ = other1(M0, M1); rsi lost; rdi lost");
}

TEST(what_is_not_followed_is_clobbered)
{
	assert_lifts("\x48\xf7\xf6", "_ = other8(rsi, rax); rax lost; rdx lost"); /* div */
	assert_lifts("\x48\x87\x07", "atomic update[rdi+0]; M0 = copy8(rax, _); rax lost");
	assert_lifts("\xff\x60\x08", "load[rax+8]"); /* jmp */
	assert_lifts("\x90", "");
}
/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(moves_are_copies),
		cmocka_unit_test(linear_arithmetic_is_a_sum),
		cmocka_unit_test(other_arithmetic_keeps_its_operands),
		cmocka_unit_test(the_stack_instructions_are_several_effects),
		cmocka_unit_test(a_string_instruction_has_an_access_for_each_pointer),
		cmocka_unit_test(what_is_not_followed_is_clobbered),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
