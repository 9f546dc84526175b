#include "common/arch/arch.h"

#include <elf.h>

extern const struct arch x86_64_arch, i386_arch, arm64_arch;

static const struct arch *const ports[] = { &x86_64_arch, &i386_arch, &arm64_arch };

static const struct arch unknown = {
	.name = "",
	.convention = &(const struct convention){ .caller_saved = 0 },
	.frame_pointer = OPERAND_NONE,
};

const struct arch *arch_of_machine(uint16_t elf_machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(ports); i++)
		if (ports[i]->elf_machine == elf_machine)
			return ports[i];
	return &unknown;
}

const struct arch *arch_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(ports); i++)
		if (!name || !strcmp(ports[i]->name, name))
			return ports[i];
	return &unknown;
}

const struct arch *arch_of_host(void)
{
	/* The linker defines it. */
	extern const Elf64_Ehdr own_header __asm__("__ehdr_start");

	return arch_of_machine(own_header.e_machine);
}

void arch_lift(const struct arch *arch, const struct instruction *instruction, struct effects *ret)
{
	ret->clobbered = instruction->written;
	ret->access_count = ret->count = 0;
	ret->repeats = OPERAND_NONE;
	if (arch->lift)
		arch->lift(instruction, ret);
}
