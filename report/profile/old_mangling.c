/*
 * Copies the productions of the Itanium C++ ABI, and drops the new ones. What is dropped may define
 * substitutions (S_, S0_...), so each of those is replaced by the text that it stands for.
 */
#include "report/profile/old_mangling.h"

#include <ctype.h>

#include "common/base/arena.h"
#include "common/base/buffer.h"
#include "common/base/text.h"

enum {
	DEEPEST = 256,
	MOST_REMEMBERED = 4 << 20,
};

#define DIGITS "0123456789"

/* A class is always written as [Z function E] N components E, so that it can be extended. */
struct substitution {
	const char *text;
	size_t path; /* where its components start; 0 if it is no class */
};

struct rewriter {
	const char *at; /* at "", after a failure */
	byte_buffer out;
	VECTOR(struct substitution) substitutions;
	struct arena texts;
	size_t remembered, depth;
	size_t path;	      /* where in `out` the components of the last name start */
	bool has_return_type; /* if the last name is a function's */
	bool in_conversion;   /* where template arguments are the operator's, and not its type's */
	bool failed;
};

static void follow(struct rewriter *r, const char *rule);

static void fail(struct rewriter *r)
{
	r->failed = true;
	r->at = "";
}

static void put(struct rewriter *r, const char *text, size_t size)
{
	if (r->out.count + size > LONGEST_MANGLING)
		fail(r);
	else
		buffer_append(&r->out, text, size);
}

static bool sees(const struct rewriter *r, const char *any)
{
	return *r->at && strchr(any, *r->at);
}

static bool sees_pair(const struct rewriter *r, char first, const char *any)
{
	return *r->at == first && r->at[1] && strchr(any, r->at[1]);
}

static bool skip(struct rewriter *r, const char *text)
{
	bool found = text_starts_with(r->at, text);

	r->at += found ? strlen(text) : 0;
	return found;
}

static void copy(struct rewriter *r, size_t size)
{
	if (strnlen(r->at, size) < size)
		return fail(r);
	r->at += size;
	put(r, r->at - size, size);
}

static bool take(struct rewriter *r, const char *text)
{
	bool found = skip(r, text);

	if (found)
		put(r, text, strlen(text));
	return found;
}

/* Follows the rule for the sake of its substitutions, and writes `instead`. */
static void replace(struct rewriter *r, const char *rule, const char *instead)
{
	size_t start = r->out.count;

	follow(r, rule);
	r->out.count = start;
	put(r, instead, strlen(instead));
}

/* Makes a substitution of the output from `start`. `path` is 0, or a position in the output. */
static void remember(struct rewriter *r, size_t start, size_t path, const char *ending)
{
	r->remembered += r->out.count - start + sizeof(struct substitution);
	if (r->failed || r->remembered > MOST_REMEMBERED)
		return fail(r);
	vector_push(&r->substitutions,
		    { arena_format(&r->texts, "%.*s%s", (int)(r->out.count - start),
				   r->out.at + start, ending),
		      path ? path - start : 0 });
}

static struct substitution read_substitution(struct rewriter *r)
{
	char *end = (char *)r->at + 1;
	unsigned long number = isalnum((unsigned char)*end) ? strtoul(end, &end, 36) + 1 : 0;

	if (*end != '_' || number >= r->substitutions.count) {
		fail(r);
		return (struct substitution){ "", 0 };
	}
	r->at = end + 1;
	return r->substitutions.at[number];
}

static bool sees_substitution(const struct rewriter *r)
{
	return *r->at == 'S' && !islower((unsigned char)r->at[1]);
}

static void template_parameter(struct rewriter *r)
{
	/* One of another level, as in a generic lambda. libiberty would take it for one of this. */
	if (skip(r, "TL"))
		replace(r, "#_#_", "4auto");
	else
		follow(r, "T#_");
}

static void declaration(struct rewriter *r)
{
	if (take(r, "Tk"))
		follow(r, "n");
	else if (take(r, "Tn"))
		follow(r, "t");
	else if (take(r, "Tt"))
		follow(r, "dqE");
	else
		copy(r, 2); /* Ty; or Tp, which makes a pack of the next */
}

/* A constructor, a destructor or a conversion: these have no return type. */
static bool sees_special_name(const struct rewriter *r)
{
	return sees(r, "C") || sees_pair(r, 'D', DIGITS) || sees_pair(r, 'c', "v");
}

static void conversion_type(struct rewriter *r)
{
	r->in_conversion = true;
	follow(r, "t");
}

static void unqualified_name(struct rewriter *r)
{
	bool is_special = sees_special_name(r);

	skip(r, "F"); /* a constrained friend */
	take(r, "L");
	if (take(r, "li") || sees(r, DIGITS))
		follow(r, "s");
	else if (skip(r, "CI"))
		replace(r, ".t", "C1");
	else if (take(r, "Ut"))
		follow(r, "#_");
	else if (take(r, "Ul"))
		follow(r, "dqpqE#_");
	else if (take(r, "DC"))
		follow(r, "*sE");
	else if (take(r, "cv"))
		conversion_type(r);
	else if (sees(r, "CD") || islower((unsigned char)*r->at))
		copy(r, 2);
	else
		fail(r);
	/* An ABI tag would make libiberty look for a return type. */
	while (is_special && sees(r, "B"))
		replace(r, "Bs", "");
	while (take(r, "B"))
		follow(r, "s");
}

/* Writes N and what leads a name, if anything does. Returns where the components start. */
static size_t open_name(struct rewriter *r)
{
	struct substitution lead =
		sees_substitution(r) ? read_substitution(r) : (struct substitution){ "", 0 };
	size_t start = r->out.count;

	if (lead.path) {
		put(r, lead.text, strlen(lead.text) - 1);
		return start + lead.path;
	}
	put(r, "N", 1);
	put(r, lead.text, strlen(lead.text));
	if (*lead.text)
		return start + 1;
	if (sees(r, "S"))
		copy(r, 2);
	else if (sees(r, "T") || sees_pair(r, 'D', "tT"))
		follow(r, "l");
	return start + 1;
}

static void insert(struct rewriter *r, size_t at, const char *text, size_t size)
{
	put(r, text, size);
	if (r->failed)
		return;
	memmove(r->out.at + at + size, r->out.at + at, r->out.count - size - at);
	memcpy(r->out.at + at, text, size);
}

static void scoped_name(struct rewriter *r)
{
	bool is_nested = skip(r, "N"), is_special = false, is_template = false;
	const char *qualifiers = r->at;
	size_t qualifier_count = is_nested ? strspn(qualifiers, "rVKRO") : 0;

	r->at += qualifier_count;
	skip(r, "H"); /* an explicit object parameter */
	size_t start = r->out.count, path = open_name(r);

	for (bool goes_on = true; goes_on && !r->failed;) {
		if ((is_template = sees(r, "I"))) {
			follow(r, "i");
		} else {
			is_special = sees_special_name(r);
			follow(r, "u");
		}
		goes_on = is_nested ? !skip(r, "E") : !is_template && sees(r, "I");
		if (goes_on)
			remember(r, start, path, "E");
		if (is_nested && goes_on)
			skip(r, "M"); /* what follows is in the initializer of that variable */
	}
	put(r, "E", 1);
	insert(r, path, qualifiers, qualifier_count);
	r->path = path;
	r->has_return_type = is_template && !is_special;
}

static void name(struct rewriter *r)
{
	if (!take(r, "Z"))
		return scoped_name(r);
	follow(r, "n");
	/* It is never printed, and is where the hardest expressions are. */
	if (r->has_return_type && !sees(r, "E"))
		replace(r, "t", "v");
	follow(r, "pqE");
	if (sees_pair(r, 'd', "_" DIGITS))
		follow(r, ".#_");
	follow(r, "n");
	/* The discriminator. */
	if (sees_pair(r, '_', "_"))
		replace(r, "__#_", "");
	else if (sees_pair(r, '_', DIGITS))
		r->at += 2;
}

struct production {
	const char *codes; /* each ends in a space */
	const char *rule;  /* for what comes after the code; see follow() */
};

static const struct production types[] = {
	{ "P R O C G Dp ", "t" }, { "M ", "tt" },   { "Dt DT ", "eE" },
	{ "Dv ", "#_t" },	  { "U u ", "si" }, { 0 },
};

static const struct production expressions[] = {
	{ "ad aw az co da de dl gs ng nt nx ps sp sz sZ te tw ", "e" },
	{ "pp_ mm_ pp mm ", "e" },
	{ "aa an aN aS cm ds dt dv dV dx eo eO eq ge gt le ls lS lt mi mI ml mL ne oo or oR pl pL "
	  "pm pt rm rM rs rS ss ",
	  "ee" },
	{ "qu dX ", "eee" },
	{ "at st ti ", "t" },
	{ "cc dc rc sc ", "te" },
	{ "cl cp il pi ", "*eE" },
	{ "tl ", "t*eE" },
	{ "sP ", "*aE" },
	{ "di ", "se" },
	{ "on ", "ui" },
	{ "tr fpT ", "" },
	{ "fp ", "k#_" },
	{ "fl fr ", "..e" },
	{ "fL fR ", "..ee" },
	{ "rq ", "*rE" },
	{ "rQ ", "*t_*rE" },
	{ "u ", "s*aE" },
	{ 0 },
};

static bool follow_any(struct rewriter *r, const struct production *list)
{
	for (; list->codes; list++)
		for (const char *code = list->codes, *end; (end = strchr(code, ' '));
		     code = end + 1)
			if (!strncmp(r->at, code, end - code)) {
				copy(r, end - code);
				follow(r, list->rule);
				return true;
			}
	return false;
}

/* These are no substitutions. */
static bool builtin_type(struct rewriter *r)
{
	if (islower((unsigned char)*r->at) && *r->at != 'r' && *r->at != 'u')
		copy(r, 1);
	else if (sees_pair(r, 'D', "acdefhinsu") ||
		 (sees_pair(r, 'S', "absiod") && r->at[2] != 'I'))
		copy(r, 2);
	else if (sees_pair(r, 'D', "FBU"))
		follow(r, "..#.");
	else if (sees_pair(r, 'D', "kK"))
		replace(r, "..n", r->at[1] == 'k' ? "Da" : "Dc");
	else
		return false;
	return true;
}

static void function_type(struct rewriter *r)
{
	if (take(r, "DO"))
		follow(r, "eE");
	else if (take(r, "Dw"))
		follow(r, "*tE");
	take(r, "Do");
	take(r, "Dx");
	follow(r, "F");
	take(r, "Y");
	follow(r, "p");
	follow(r, sees(r, "RO") ? ".E" : "E");
}

static bool sees_function_type(const struct rewriter *r)
{
	return sees(r, "F") || sees_pair(r, 'D', "oOwx");
}

/* False if it is a plain substitution, which makes no new one. */
static bool substituted_type(struct rewriter *r, bool may_have_arguments, size_t *path)
{
	const char *end = strchr(r->at, '_');

	if (end && end[1] == 'I' && may_have_arguments) {
		*path = open_name(r);
		follow(r, "i");
		put(r, "E", 1);
		return true;
	}
	const char *text = read_substitution(r).text;

	put(r, text, strlen(text));
	return false;
}

static void type(struct rewriter *r, bool may_have_arguments)
{
	size_t start = r->out.count, path = 0;
	bool is_vendor_qualifier = sees_pair(r, 'U', DIGITS);

	if (builtin_type(r))
		return;
	if (sees_substitution(r)) {
		if (!substituted_type(r, may_have_arguments, &path))
			return;
	} else if (sees(r, "rVK") || sees_function_type(r)) {
		follow(r, "k");
		follow(r, sees_function_type(r) ? "f" : "t");
	} else if (sees_pair(r, 'T', "L_" DIGITS)) {
		template_parameter(r);
		if (may_have_arguments && sees(r, "I")) {
			remember(r, start, 0, "");
			follow(r, "i");
		}
	} else if (take(r, "A")) {
		follow(r, sees(r, "_" DIGITS) ? "#_t" : "e_t");
	} else if (sees_pair(r, 'U', "lt") || !follow_any(r, types)) {
		r->at += sees_pair(r, 'T', "sue") ? 2 : 0; /* struct, union or enum */
		follow(r, "n");
		path = r->path;
	} else if (is_vendor_qualifier) {
		follow(r, "t");
	}
	remember(r, start, path, "");
}

/* After sr. Only the type that leads it is a substitution. */
static void unresolved_name(struct rewriter *r)
{
	if (sees(r, DIGITS))
		return follow(r, "*eEe");
	bool is_nested = skip(r, "N");

	if (!is_nested)
		return follow(r, "lie");
	open_name(r);
	follow(r, "i*eEe");
}

static void expression(struct rewriter *r)
{
	if (take(r, "L_Z")) {
		follow(r, "npqE");
	} else if (take(r, "L")) {
		follow(r, "t");
		copy(r, strcspn(r->at, "E"));
		follow(r, "E");
	} else if (sees(r, DIGITS)) {
		follow(r, "si");
	} else if (sees(r, "T")) {
		template_parameter(r);
		follow(r, "i");
	} else if (take(r, "sr")) {
		unresolved_name(r);
	} else if (take(r, "cv")) {
		follow(r, "t");
		follow(r, sees(r, "_") ? "_*eE" : "e");
	} else if (take(r, "nw") || take(r, "na")) {
		follow(r, "*e_t");
		follow(r, sees(r, "E") ? "E" : "e");
	} else if (take(r, "dn")) {
		follow(r, sees(r, DIGITS) ? "e" : "t");
	} else if (sees_pair(r, 'f', "L") && isdigit((unsigned char)r->at[2])) {
		follow(r, "..#.k#_");
	} else if (!follow_any(r, expressions)) {
		fail(r);
	}
}

static void requirement(struct rewriter *r)
{
	if (take(r, "T"))
		return follow(r, "t");
	follow(r, ".e");
	take(r, "N");
	if (take(r, "R"))
		follow(r, "n");
}

static void template_argument(struct rewriter *r)
{
	follow(r, "d");
	if (take(r, "X"))
		follow(r, "eE");
	else if (take(r, "J"))
		follow(r, "*aE");
	else
		follow(r, sees(r, "L") ? "e" : "t");
	follow(r, "q");
}

static void source_name(struct rewriter *r)
{
	size_t length = strtoul(r->at, NULL, 10);

	if (!sees(r, DIGITS))
		return fail(r);
	follow(r, "#");
	copy(r, length);
}

static void follow_letter(struct rewriter *r, char letter)
{
	size_t start = r->out.count;
	bool in_conversion = r->in_conversion;

	r->in_conversion &= letter == 't' || letter == 'k';
	switch (letter) {
	case '.':
		copy(r, 1);
		break;
	case '#':
		copy(r, strspn(r->at, DIGITS));
		break;
	case 'k':
		copy(r, strspn(r->at, "rVK"));
		break;
	case 'a':
		template_argument(r);
		break;
	case 'e':
		expression(r);
		break;
	case 'f':
		function_type(r);
		break;
	case 'l':
		type(r, false);
		break;
	case 'n':
		name(r);
		break;
	case 'r':
		requirement(r);
		break;
	case 's':
		source_name(r);
		break;
	case 't':
		type(r, !in_conversion);
		break;
	case 'u':
		unqualified_name(r);
		break;
	case 'd':
		while (sees_pair(r, 'T', "ykntp"))
			declaration(r);
		r->out.count = start;
		break;
	case 'i':
		if (take(r, "I"))
			follow(r, "*aE");
		break;
	case 'p':
		while (*r->at && !sees(r, "EQ.") && !(sees(r, "RO") && r->at[1] == 'E'))
			follow(r, "t");
		break;
	case 'q':
		if (skip(r, "Q"))
			replace(r, "e", "");
		break;
	default:
		if (!take(r, (char[]){ letter, 0 }))
			fail(r);
	}
	r->in_conversion = in_conversion;
}

/*
 * A rule has a letter for each part. A capital or _ stands for itself, and *x for any number of x,
 * up to the letter after it. Those in brackets may be absent:
 *
 *   .  any character        a  template argument      l  type, less any template arguments
 *   #  [digits]             i  [template arguments]   n  name
 *   k  [cv-qualifiers]      e  expression             u  unqualified name
 *   d  [parameter kinds]    t  type                   s  identifier, with its length
 *   q  [requires-clause]    f  function type          r  requirement
 *   p  [parameter types]
 *
 * d and q are dropped.
 */
static void follow(struct rewriter *r, const char *rule)
{
	if (++r->depth > DEEPEST)
		fail(r);
	for (; *rule && !r->failed; rule++) {
		if (*rule != '*')
			follow_letter(r, *rule);
		else
			for (rule++; *r->at != rule[1] && !r->failed;)
				follow_letter(r, *rule);
	}
	r->depth--;
}

char *old_mangling(const char *symbol)
{
	struct rewriter r = { .at = symbol };

	if (!take(&r, "_Z"))
		return NULL;
	/* A thunk has its offsets, and is printed with its parameters. */
	if (sees_pair(&r, 'T', "hv")) {
		copy(&r, 2);
		for (int offsets = symbol[3] == 'v' ? 2 : 1; offsets; offsets--) {
			take(&r, "n");
			follow(&r, "#_");
		}
		follow(&r, "np");
	} else {
		follow(&r, "n");
	}
	vector_free(&r.substitutions);
	arena_free(&r.texts);
	AUTO_FREE char *result = buffer_string(&r.out);

	return r.failed ? NULL : TAKE(result);
}
