#include "common/resolver/runtimes/go.h"

#include "common/base/text.h"
#include "common/binary/go_module.h"
#include "common/flow/frame_search.h"

#define RUNTIME "runtime."

/* After mcall and morestack, the scheduler runs on behalf of no goroutine, as Go's own tools say.
 */
static const char *const roots[] = { "goexit", "mstart",    "rt0_go", "clone",
				     "mcall",  "morestack", NULL };

/* These set the stack pointer to values that no table can describe. */
static const char *const switches[] = {
	"systemstack", "asmcgocall",	   "cgocallback",   "nanotime1", "walltime", "walltime1",
	"callCgoMmap", "callCgoSigaction", "callCgoMunmap", "sigfwd",	 NULL,
};

/* These have no frame, so each caller makes a link for them. */
static const char *const linked_by_caller[] = { "duffzero", "duffcopy", NULL };

/* A signal's handler fakes a call to these. To save a link register, it moves the stack pointer. */
static const char *const injected[] = { "asyncPreempt", "sigpanic", NULL };

bool go_is_in(struct binary *binary)
{
	return go_module_is_marked(binary->file) || binary_go_table(binary)->count;
}

/* Functions in assembly get a suffix. */
static bool is_named(const char *name, const char *wanted)
{
	return text_starts_with(name, wanted) &&
	       (!name[strlen(wanted)] || !strcmp(name + strlen(wanted), ".abi0"));
}

static bool is_listed(const char *name, const char *const *list)
{
	for (; text_starts_with(name, RUNTIME) && *list; list++)
		if (is_named(name + strlen(RUNTIME), *list))
			return true;
	return false;
}

/* A name in Go has its package's. One in C has a dot only before a suffix of the compiler's. */
static bool is_go_name(const char *name)
{
	static const char *const suffixes[] = { ".isra.", ".part.",	".constprop.",
						".cold",  ".lto_priv.", ".llvm." };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (strstr(name, suffixes[i]))
			return false;
	return strchr(name, '.') && !text_starts_with(name, "_ZN");
}

/*
 * A function that has any frame keeps the frame pointer just below its return address. Only its
 * code tells how far a prologue or an epilogue has got.
 */
static void find_frame_pointer(struct binary *binary, uint64_t address, bool is_interrupted,
			       struct frame_rule *rule)
{
	const struct arch *arch = binary_arch(binary);
	struct saved_register *link = frame_rule_saved_link(arch, rule);
	struct frame_rule seen = { .kind = FRAME_UNKNOWN };
	int64_t return_slot = arch->pushed_by_call ? -arch->pushed_by_call : -(int64_t)rule->offset;

	rule->has_frame_pointer = rule->kind != FRAME_USUAL || rule->offset > arch->pushed_by_call;
	rule->hides_one_caller = !rule->has_frame_pointer;
	if (is_interrupted && rule->has_frame_pointer)
		seen = frame_search_from_entry(binary, address, false);
	if (seen.kind == FRAME_USUAL) {
		rule->has_frame_pointer = frame_rule_is_linked(arch, seen);
		rule->hides_one_caller =
			frame_rule_saved_link(arch, &seen)->kind == SAVED_UNCHANGED;
	}
	if (!rule->hides_one_caller)
		*link = (struct saved_register){ return_slot - (int64_t)arch_word_size(arch),
						 SAVED_AT_FRAME, 0 };
}

static void note_odd_link(struct binary *binary, uint64_t address, bool is_interrupted,
			  const char *name, struct frame_rule *rule)
{
	if (is_listed(name, linked_by_caller)) {
		rule->has_frame_pointer = true;
		rule->hides_one_caller = false;
	} else if (is_named(name, "crosscall2") && !is_interrupted) {
		/* In later versions, both the assembler and the routine itself make a link. */
		struct frame_rule seen = frame_search_from_entry(binary, address + 1, true);

		rule->has_frame_pointer = seen.kind == FRAME_USUAL;
		rule->has_extra_link = !frame_rule_is_linked(binary_arch(binary), seen);
	}
}

void go_correct_rule(struct binary *binary, uint64_t address, bool is_interrupted, const char *name,
		     struct frame_rule *rule)
{
	/* Some routines in assembly, such as gcWriteBarrier, have no package in their names. */
	if (!is_go_name(name) && go_table_frame_size_at(binary_go_table(binary), address) < 0)
		return;
	rule->is_in_go = true;
	/* 32-bit Go keeps no frame pointers. */
	if (!binary_arch(binary)->is_32_bit) {
		find_frame_pointer(binary, address, is_interrupted, rule);
		note_odd_link(binary, address, is_interrupted, name, rule);
	}
	if (is_listed(name, roots))
		rule->kind = FRAME_OUTERMOST;
	else if (is_named(name, RUNTIME "cgocallback") && rule->kind == FRAME_USUAL)
		rule->kind = FRAME_CALLED_BACK;
	else if (is_listed(name, switches) || is_named(name, "time.now"))
		rule->kind = FRAME_SWITCHED;
	if (arch_has_link_register(binary_arch(binary)) && is_listed(name, injected))
		*rule = (struct frame_rule){ .kind = FRAME_TOO_COMPLEX, .is_in_go = true };
}

uint64_t go_closure_parent(struct binary *binary, const char *name)
{
	const char *suffix = strrchr(name, '.');

	if (!suffix || !text_starts_with(suffix, ".func"))
		return 0;
	AUTO_FREE char *parent = must_strndup(name, suffix - name);

	for (const struct symbol *symbol = NULL;
	     (symbol = symbol_table_namesake(&binary->functions, parent, symbol));)
		if (!strcmp(symbol->name, parent))
			return symbol->start;
	return 0;
}
