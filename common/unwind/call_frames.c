#include "common/unwind/call_frames.h"

#include "common/binary/binary.h"
#include "common/binary/plt.h"

enum {
	ENTRY_CODE_SIZE = 80
};

void call_frames_free(struct call_frames *frames)
{
	frame_table_free(&frames->eh_frame);
	frame_table_free(&frames->debug_frame);
}

static bool find_entry(struct binary *binary, uint64_t address, struct frame_entry *ret)
{
	struct call_frames *frames = &binary->call_frames;

	if (!frames->eh_frame_sought)
		frame_table_open_eh(&frames->eh_frame, binary->file);
	frames->eh_frame_sought = true;
	if (frame_table_find(&frames->eh_frame, address, ret))
		return true;
	if (!frames->debug_frame_sought &&
	    !frame_table_open_debug(&frames->debug_frame, binary->file))
		frame_table_open_debug(&frames->debug_frame, binary_debug_file(binary));
	frames->debug_frame_sought = true;
	return frame_table_find(&frames->debug_frame, address, ret);
}

/* The dynamic linker's entry point has no table, and no size either. */
static bool is_bare_entry_code(struct binary *binary, uint64_t address)
{
	uint64_t entry = binary->file->entry;

	return entry && address - entry < ENTRY_CODE_SIZE &&
	       !find_entry(binary, entry, &(struct frame_entry){ 0 });
}

static struct frame_rule rule_without_table(struct binary *binary, uint64_t address)
{
	int pushed = plt_words_pushed(binary->file, address);

	if (pushed < 0)
		return (struct frame_rule){ .kind = is_bare_entry_code(binary, address)
							    ? FRAME_OUTERMOST
							    : FRAME_UNKNOWN };
	struct frame_rule rule = { .kind = FRAME_USUAL,
				   .base = RSP,
				   .offset = 8 * (1 + pushed),
				   .return_address = { .kind = SAVED_AT_FRAME, .offset = -8 } };

	for (int i = 0; i < PRESERVED_COUNT; i++)
		rule.preserved[i].kind = SAVED_UNCHANGED;
	return rule;
}

struct frame_rule call_frames_rule(struct binary *binary, uint64_t address)
{
	struct frame_entry entry;

	if (!binary->file || !binary->file->is_x86_64)
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	bool found = find_entry(binary, address, &entry);

	if (!elf_file_is_unchanged(binary->file))
		return (struct frame_rule){ .kind = FRAME_UNKNOWN };
	return found ? frame_rule_from_entry(&entry, address) : rule_without_table(binary, address);
}
