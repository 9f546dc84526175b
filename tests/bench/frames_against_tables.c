/*
 * frames_against_tables FILE: at a sample of the instructions that its unwind tables cover, works
 * out each frame's rule from the code alone, and counts how often that agrees with the table.
 */
#include "common/flow/frame_search.h"
#include "common/unwind/call_frames.h"

enum {
	STRIDE = 7 /* instructions */
};

struct tally {
	size_t same, other_base, unknown, wrong;
};

static void compare(struct binary *binary, uint64_t ip, bool is_return, struct tally *tally)
{
	struct frame_rule known = call_frames_rule(binary, ip - is_return);
	struct frame_rule found = frame_search_rule(binary, ip, is_return);

	if (known.kind != FRAME_USUAL || known.indirect)
		return;
	if (found.kind == FRAME_UNKNOWN)
		tally->unknown++;
	else if (found.kind == FRAME_USUAL && found.base != known.base)
		tally->other_base++;
	else if (found.kind == FRAME_USUAL && found.offset == known.offset)
		tally->same++;
	else if (++tally->wrong <= 10)
		fprintf(stderr, "%#jx: %d, and not %d\n", (uintmax_t)ip, found.offset,
			known.offset);
}

int main(int argc, char **argv)
{
	AUTO(binary_destroy_at)
	struct binary *binary = binary_create(BINARY_FILE, argv[argc - 1], "",
					      elf_file_open(argv[argc - 1], ELF_COPIED));
	struct tally tallies[2] = { 0 };
	struct instruction at;
	size_t count = 0;

	if (argc != 2 || !binary->file)
		return 2;
	vector_each(function, &binary_functions(binary)->symbols) {
		for (uint64_t ip = function->start;
		     ip < function->end && binary_decode(binary, ip, &at); ip += at.length) {
			if (at.flags & INSTRUCTION_NOP || count++ % STRIDE)
				continue;
			compare(binary, ip, false, &tallies[0]);
			if (at.flow == FLOW_CALL)
				compare(binary, instruction_end(&at), true, &tallies[1]);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(tallies); i++)
		printf("%s: %zu same, %zu by another register, %zu unknown, %zu wrong\n",
		       i ? "after calls" : "instructions", tallies[i].same, tallies[i].other_base,
		       tallies[i].unknown, tallies[i].wrong);
	return 0;
}
