#include "common/resolver/frames.h"

#include "common/flow/frame_search.h"
#include "common/resolver/call_sites.h"
#include "common/resolver/jit/jit.h"
#include "common/resolver/runtimes/go.h"
#include "common/resolver/runtimes/libc.h"

static bool is_signal_return(const struct binary *binary, uint64_t ip)
{
	const struct arch *arch = binary_arch(binary);
	char code[MAX_INSTRUCTION_LENGTH];

	return arch->signal_return.size &&
	       binary_read_code(binary, ip, code, arch->signal_return.size) &&
	       !memcmp(code, arch->signal_return.bytes, arch->signal_return.size);
}

/* At its system call, or in that. */
static bool is_inside_signal_return(struct binary *binary, uint64_t ip)
{
	const struct arch *arch = binary_arch(binary);
	uint64_t start = ip - arch->signal_return.size;

	if (!is_signal_return(binary, start))
		return arch->traced && is_signal_return(binary, start + arch->traced->call_length);
	const struct symbol *next = binary_function_at(binary, ip);

	return !next || next->start != ip;
}

/* makecontext() and its kin make a first frame whose return address is the start of a function. */
static bool returns_to_start(struct module *module, struct code_point *point)
{
	uint64_t ip = point->key + 1;

	if (!module->binary->file || module->functions.at[point->function].end > ip)
		return false;
	const struct symbol *function = binary_function_at(module->binary, ip);

	return function && function->start == ip;
}

/*
 * A path to a return may pop the frame pointer without having used it. With a link register, tables
 * tell where a frame record is saved, but seldom whether the frame pointer is then set to it.
 */
static bool keeps_frame_pointer(struct binary *binary, struct frame_rule rule, uint64_t ip,
				bool is_return)
{
	const struct arch *arch = binary_arch(binary);

	if (frame_rule_is_linked(arch, rule))
		return true;
	if (arch_has_link_register(arch)
		    ? !frame_rule_saves_record(arch, rule)
		    : !rule.is_derived ||
			      frame_rule_saved_link(arch, &rule)->kind != SAVED_AT_REGISTER)
		return false;
	rule = frame_search_from_entry(binary, ip, is_return);
	return !rule.guessed_entry && frame_rule_is_linked(arch, rule);
}

/* Only the way to a return is followed, as an interpreter's code is one function in name alone. */
static struct frame_rule find_jit_rule(struct jit *jit, uint64_t address, bool is_interrupted)
{
	struct frame_rule rule = jit_frame_rule(jit, address);

	if (rule.kind == FRAME_UNKNOWN && jit->copy)
		rule = frame_search_to_return(jit->copy, address + !is_interrupted,
					      !is_interrupted);
	/* Tables that compilers make as they run are less sure than those in files. */
	rule.is_derived = true;
	/* Compilers are asked to keep frame pointers, but a leaf that can't be read may have none.
	 */
	rule.has_frame_pointer = rule.kind == FRAME_UNKNOWN
					 ? !is_interrupted || (!jit_lacks_code(jit, address) &&
							       !arch_has_link_register(jit->arch))
					 : frame_rule_is_linked(jit->arch, rule);
	return rule;
}

static struct frame_rule corrected_by_code(struct binary *binary, uint64_t ip,
					   struct frame_rule rule)
{
	struct frame_rule seen = frame_search_rule(binary, ip, false);

	return seen.kind == FRAME_USUAL ? seen : rule;
}

static struct frame_rule find_rule(struct module *module, struct code_point *point,
				   bool is_interrupted)
{
	struct binary *binary = module->binary;
	struct frame_rule rule = call_frames_rule(binary, point->key);
	uint64_t ip = point->key + !is_interrupted;
	bool may_be_planted = !is_interrupted && returns_to_start(module, point);

	if (rule.kind == FRAME_SIGNAL ||
	    ((rule.kind == FRAME_UNKNOWN || module->is_go || may_be_planted) &&
	     is_signal_return(binary, ip)) ||
	    (rule.kind == FRAME_UNKNOWN && is_interrupted && is_inside_signal_return(binary, ip)))
		return (struct frame_rule){ .kind = FRAME_SIGNAL };
	const char *name = module->functions.at[point->function].name;

	if (may_be_planted && !call_site_ends_at(module, point))
		return (struct frame_rule){ .kind = FRAME_PLANTED };
	if (is_interrupted && libc_switches_stacks_in(name))
		rule = frame_search_from_entry(binary, ip, false);
	else if (rule.kind == FRAME_UNKNOWN)
		rule = frame_search_rule(binary, ip, !is_interrupted);
	else if (rule.kind == FRAME_USUAL && is_interrupted && rule.may_lag && !module->is_go)
		rule = corrected_by_code(binary, ip, rule);
	/* musl's for arm64 leaves the parent's frame pointer, and has no table. */
	if (rule.kind == FRAME_UNKNOWN && !is_interrupted && libc_clones_in(name))
		rule.kind = FRAME_OUTERMOST;
	rule.may_be_planted = may_be_planted && binary_arch(binary)->decode;
	rule.has_frame_pointer = keeps_frame_pointer(binary, rule, ip, !is_interrupted);
	if (module->is_go)
		go_correct_rule(binary, point->key, is_interrupted, name, &rule);
	return rule;
}

const struct frame_rule *frames_rule(struct module *module, struct code_point *point,
				     bool is_interrupted)
{
	if (!point->rules[is_interrupted]) {
		struct frame_rule rule =
			module->jit ? find_jit_rule(module->jit, point->key, is_interrupted)
				    : find_rule(module, point, is_interrupted);

		point->rules[is_interrupted] = arena_copy(&module->plans, &rule, sizeof(rule));
	}
	return point->rules[is_interrupted];
}
