#include "common/unwind/call_frames.h"

#include "common/binary/plt.h"

enum {
	ENTRY_CODE_SIZE = 80
};

/* The dynamic linker's entry point has no table, and no size either. */
static bool is_bare_entry_code(struct binary *binary, uint64_t address)
{
	uint64_t entry = binary->file->entry;

	return entry && address - entry < ENTRY_CODE_SIZE &&
	       !binary_frame_entry(binary, entry, &(struct frame_entry){ 0 });
}

static bool is_in_thunk(const struct elf_file *file, uint64_t address)
{
	uint8_t code[7];

	return file->arch->is_in_thunk && elf_file_read(file, address - 3, code, sizeof(code)) &&
	       file->arch->is_in_thunk(code + 3);
}

/* Go's linker makes its .debug_frame from these sizes. A link register is saved at the bottom. */
static struct frame_rule rule_of_go_frame(const struct arch *arch, int32_t size)
{
	struct frame_rule rule = frame_rule_of_stub(arch, size);

	if (size && arch_has_link_register(arch))
		rule.return_address = (struct saved_register){ -size, SAVED_AT_FRAME, 0 };
	return rule;
}

struct frame_rule call_frames_rule(struct binary *binary, uint64_t address)
{
	const struct arch *arch = binary_arch(binary);
	struct frame_entry entry;

	if (!binary->file || !arch->register_count)
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	bool found = binary_frame_entry(binary, address, &entry);

	if (!elf_file_is_unchanged(binary->file))
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	if (found) {
		struct frame_rule rule = frame_rule_from_entry(arch, &entry, address);

		rule.may_lag = frame_entry_may_lag(arch, &entry);
		return rule;
	}
	int pushed =
		is_in_thunk(binary->file, address) ? 0 : plt_bytes_pushed(binary->file, address);

	if (pushed >= 0)
		return frame_rule_of_stub(arch, pushed);
	pushed = go_table_frame_size_at(binary_go_table(binary), address);
	if (pushed >= 0)
		return rule_of_go_frame(arch, pushed);
	return (struct frame_rule){ .kind = is_bare_entry_code(binary, address) ? FRAME_OUTERMOST
										: FRAME_UNKNOWN };
}
