#include "report/profile/names.h"

#include <ctype.h>
#include <fnmatch.h>

#include "common/base/buffer.h"
#include "common/base/text.h"

enum {
	LONGEST_KERNEL_COMM = 15
};

static char *without_quotes(const char *text)
{
	size_t length = strlen(text);

	if (length > 2 && strchr("\"'", *text) && text[length - 1] == *text)
		return must_strndup(text + 1, length - 2);
	return must_strdup(text);
}

void names_parse(const char *list, string_vector *names)
{
	AUTO(string_vector_free) string_vector items = { 0 };

	text_split_list(list, &items);
	vector_each(item, &items) {
		/* "char, via struct buffer.data, in memcmp" is one type. */
		if (item == items.at ||
		    !(text_starts_with(*item, "via ") || text_starts_with(*item, "in "))) {
			vector_push(names, without_quotes(*item));
			continue;
		}
		AUTO_FREE char *start = vector_last(names);

		vector_last(names) = must_format("%s, %s", start, *item);
	}
}

bool name_has_wildcards(const char *pattern)
{
	return strpbrk(pattern, "*?");
}

bool name_matches(const char *pattern, const char *name)
{
	AUTO_VECTOR byte_buffer escaped = { 0 };

	/* Most names differ early, so a long pattern is seldom read to its end. */
	for (; *pattern != '*' && *pattern != '?'; pattern++, name++)
		if (!*pattern || *pattern != *name)
			return *pattern == *name;
	/* Brackets are common in names, as in [vdso]. */
	for (; *pattern; pattern++) {
		if (*pattern == '[' || *pattern == '\\')
			vector_push(&escaped, '\\');
		vector_push(&escaped, *pattern);
	}
	return !fnmatch(buffer_string(&escaped), name, 0);
}

/* What follows one suffix, or NULL if `text` doesn't begin with one. */
static const char *skip_clone_suffix(const char *text)
{
	/* gcc's, and then clang's. A bare number is none: Go's main.init.0 and .1 are different. */
	static const struct {
		const char *word;
		bool needs_number;
	} suffixes[] = {
		{ ".isra", true },	  { ".constprop", true }, { ".part", true },
		{ ".cold", false },	  { ".lto_priv", true },  { ".clone", true },
		{ ".localalias", false }, { ".llvm", true },	  { ".specialized", true },
		{ ".__uniq", true },	  { ".__part", true },	  { ".argprom", false },
		{ ".argelim", false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (!text_starts_with(text, suffixes[i].word))
			continue;
		const char *number = text + strlen(suffixes[i].word), *end = number;

		while (*end == '.' && isdigit((unsigned char)end[1]))
			end += 1 + strspn(end + 1, "0123456789");
		if (end > number || !suffixes[i].needs_number)
			return end;
	}
	return NULL;
}

size_t function_stem_length(const char *name)
{
	for (const char *dot = name; *dot && (dot = strchr(dot + 1, '.'));) {
		const char *rest = dot;

		while (rest && *rest)
			rest = skip_clone_suffix(rest);
		if (rest)
			return dot - name;
	}
	return strlen(name);
}

static bool ends_with_operator(const char *name, const char *end)
{
	for (size_t signs = 0; signs < strlen("<=>") && end > name && strchr("<>-=", end[-1]);
	     signs++)
		end--;
	return end - name >= 8 && text_starts_with(end - 8, "operator");
}

/* Tries the name, and then each tail of it that follows a namespace or a class. */
static bool tail_matches(const char *pattern, const char *name)
{
	size_t depth = 0;

	for (const char *at = name; *at; at++) {
		if (*at == '<' && !ends_with_operator(name, at))
			depth++;
		depth -= depth && *at == '>';
		if (!depth && text_starts_with(at, "::") && name_matches(pattern, at + 2))
			return true;
	}
	return name_matches(pattern, name);
}

/* In place: "box<int>::get[abi:cxx11]" becomes "box::get". Rust's "<A as B>::f" has no arguments.
 */
static char *drop_template_arguments(char *name)
{
	size_t depth = 0;
	char *out = name;

	for (const char *at = name; *at; at++) {
		if (text_starts_with(at, "[abi:") && strchr(at, ']'))
			at = strchr(at, ']');
		else if (*at == '<' && (depth || (at > name && !ends_with_operator(name, out))))
			depth++;
		else if (depth)
			depth -= *at == '>';
		else
			*out++ = *at;
	}
	*out = '\0';
	return name;
}

bool function_name_matches(const char *pattern, const char *name)
{
	if (!strpbrk(name, ".:<["))
		return name_matches(pattern, name);
	AUTO_FREE char *stem = must_strndup(name, function_stem_length(name));

	return tail_matches(pattern, name) || tail_matches(pattern, stem) ||
	       tail_matches(pattern, drop_template_arguments(stem));
}

/* Without ".", "..", or a slash at the start: "../src/./x/../a.c" becomes "src/a.c". */
static char *plain_path(const char *path)
{
	AUTO_FREE char *copy = must_strdup(path);
	byte_buffer plain = { 0 };

	for (char *rest = copy, *part; (part = strtok_r(rest, "/", &rest));) {
		if (!strcmp(part, "..")) {
			const char *slash = strrchr(buffer_string(&plain), '/');

			plain.count = slash ? (size_t)(slash - plain.at) : 0;
		} else if (strcmp(part, ".")) {
			buffer_printf(&plain, "%s%s", plain.count ? "/" : "", part);
		}
	}
	return buffer_string(&plain);
}

bool path_matches(const char *pattern, const char *path)
{
	if (!strchr(pattern, '/'))
		return name_matches(pattern, text_base_name(path)) || name_matches(pattern, path);
	AUTO_FREE char *wanted = plain_path(pattern);
	AUTO_FREE char *known = plain_path(path);

	if (name_matches(wanted, known))
		return true;
	for (const char *slash = strchr(known, '/'); slash; slash = strchr(slash + 1, '/'))
		if (name_matches(wanted, slash + 1))
			return true;
	for (const char *slash = strchr(wanted, '/'); slash; slash = strchr(slash + 1, '/'))
		if (*path != '/' && !name_has_wildcards(slash + 1) && !strcmp(slash + 1, known))
			return true;
	return name_matches(pattern, path);
}

bool binary_path_matches(const char *pattern, const char *path)
{
	AUTO_FREE char *versioned = strstr(pattern, ".so") ? must_format("%s.*", pattern) : NULL;

	return path_matches(pattern, path) || (versioned && path_matches(versioned, path));
}

bool comm_matches(const char *pattern, const char *comm)
{
	return name_matches(pattern, comm) ||
	       (strlen(comm) == LONGEST_KERNEL_COMM && text_starts_with(pattern, comm));
}
