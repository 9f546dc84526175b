#include "format/callgrind/names.h"

#include "common/base/text.h"

enum {
	LONGEST_NAME = 64 << 10
};

static const struct known_event {
	const char *name;
	enum event_role role;
	enum callgrind_depth depth;
} known_events[] = {
	{ "Dr", ROLE_LOADS, DEPTH_ANY },
	{ "Dw", ROLE_STORES, DEPTH_ANY },
	{ "D1mr", ROLE_LOADS, DEPTH_PAST_L1 },
	{ "D1mw", ROLE_STORES, DEPTH_PAST_L1 },
	{ "DLmr", ROLE_LOADS, DEPTH_PAST_LAST_LEVEL },
	{ "DLmw", ROLE_STORES, DEPTH_PAST_LAST_LEVEL },
	/* --simulate-wb: misses that evicted a dirty line. */
	{ "DLdmr", ROLE_LOADS, DEPTH_NONE },
	{ "DLdmw", ROLE_STORES, DEPTH_NONE },
	/* --collect-bus: atomic operations. */
	{ "Ge", ROLE_PLAIN, DEPTH_NONE },
	{ NULL, ROLE_OTHER, DEPTH_NONE },
};

static const struct known_event *find_event(const char *name)
{
	const struct known_event *event = known_events;

	while (event->name && strcmp(event->name, name))
		event++;
	return event;
}

enum event_role callgrind_event_role(const char *name)
{
	return find_event(name)->role;
}

enum callgrind_depth callgrind_event_depth(const char *name)
{
	return find_event(name)->depth;
}

/* As in parse'2'main. The quote of a Rust lifetime follows no name. */
static void cut_context(char *name)
{
	for (char *quote = name; *quote && (quote = strchr(quote + 1, '\''));)
		if (!strchr("<&( ", quote[-1]))
			*quote = '\0';
}

/* The `opener` that the bracket at `closer` closes, or NULL. */
static char *find_opener(const char *name, char *closer, char opener)
{
	size_t depth = 0;

	for (char *at = closer + 1; at-- > name;) {
		depth += *at == *closer;
		if (*at == opener && !--depth)
			return at;
	}
	return NULL;
}

/* Only a template has one, as in "long sum<int>". */
static const char *skip_return_type(const char *name)
{
	const char *start = name, *end = strstr(name, "operator") ?: strchr(name, '\0');
	int depth = 0;

	for (const char *at = name; at < end; at++) {
		depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
		if (*at == ' ' && !depth)
			start = at + 1;
	}
	return start;
}

/* As in "long sum<int>(int*) const [clone .isra.0]". Returns where the name proper begins. */
static const char *cut_signature(char *name)
{
	char *closer = strrchr(name, ')');
	char *opener = closer && (!closer[1] || closer[1] == ' ') && !strpbrk(closer, ":>")
			       ? find_opener(name, closer, '(')
			       : NULL;

	if (!opener || opener == name)
		return name;
	*opener = '\0';
	return opener[-1] == '>' ? skip_return_type(name) : name;
}

char *callgrind_function_name(const char *written)
{
	AUTO_FREE char *name = must_strndup(written, LONGEST_NAME);

	if (text_starts_with(name, "0x") || text_starts_with(name, "???"))
		return must_strdup("");
	cut_context(name);
	*strchrnul(name, '@') = '\0';
	bool is_cold = strstr(name, " [clone .cold");

	return must_format("%s%s", cut_signature(name), is_cold ? ".cold" : "");
}
