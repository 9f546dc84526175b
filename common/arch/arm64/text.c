/* The text of the common instructions that came after Armv8.0, which capstone 4 lacks. */
#include "common/arch/arm64/arm64.h"
#include "common/base/alloc.h"

static char *register_name(uint32_t word, unsigned low, bool is_wide)
{
	if (register_or_sp(word, low) == SP)
		return must_strdup(low == RN ? "sp" : is_wide ? "xzr" : "wzr");
	return must_format("%c%d", is_wide ? 'x' : 'w', register_or_sp(word, low));
}

/* NULL if it is no atomic with one address. */
static char *atomic_text(uint32_t word)
{
	static const char *const operations[16] = { "ldadd",  "ldclr",	"ldeor",  "ldset", "ldsmax",
						    "ldsmin", "ldumax", "ldumin", "swp" };
	static const char *const sizes[] = { "b", "h", "", "" };
	bool is_atomic = matches(word, 0x3f200c00, 0x38200000),
	     is_cas = matches(word, 0x3fa07c00, 0x08a07c00), is_wide = field(word, 31, 30) == 3;
	const char *size = sizes[field(word, 31, 30)];
	const char *name = is_atomic ? operations[field(word, 15, 12)] : is_cas ? "cas" : NULL;
	AUTO_FREE char *source = register_name(word, RS, is_wide),
		       *target = register_name(word, RT, is_wide),
		       *base = register_name(word, RN, true);

	if (matches(word, 0x3ffffc00, 0x38bfc000))
		return must_format("ldapr%s %s, [%s]", size, target, base);
	if (!name)
		return NULL;
	return must_format("%s%s%s%s %s, %s, [%s]", name, bit(word, is_cas ? 22 : 23) ? "a" : "",
			   bit(word, is_cas ? 15 : 22) ? "l" : "", size, source, target, base);
}

char *arm64_disassemble(const uint8_t *code, size_t size, uint64_t address,
			enum syntax syntax __attribute__((unused)))
{
	struct cursor in = cursor_over(code, size);
	uint32_t word = cursor_u32(&in);

	(void)address;
	if (in.failed)
		return NULL;
	if (matches(word, 0xfffffbff, 0xd65f0bff))
		return must_strdup(bit(word, 10) ? "retab" : "retaa");
	return atomic_text(word) ?: must_format(".inst 0x%08x", word);
}
