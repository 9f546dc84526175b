#include "common/resolver/call_sites.h"

static bool is_call_before(const struct binary *binary, uint64_t end, size_t length,
			   struct instruction *call)
{
	return binary_decode(binary, end - length, call) && call->flow == FLOW_CALL &&
	       call->length == length;
}

/* A stub may lead to a function of another name: an alias, or a variant such as __memcpy_avx. */
static enum call_match match_stub(const struct symbol *target, const char *callee)
{
	const char *suffix = target && target->name ? strstr(target->name, "@plt") : NULL;

	if (!suffix)
		return CALL_DIFFERS;
	size_t length = suffix - target->name;

	return !strncmp(target->name, callee, length) && !callee[length] ? CALL_MATCHES
									 : CALL_MAY_MATCH;
}

bool call_site_ends_at(struct module *module, struct code_point *point)
{
	const struct arch *arch = binary_arch(module->binary);
	struct instruction call;

	if (!arch->decode || !module->binary->file)
		return true;
	if (point->ends)
		return point->ends == ENDS_CALL;
	point->ends = ENDS_NO_CALL;
	for (size_t length = arch->shortest_call; length <= arch->longest_call; length++)
		if (point->ends != ENDS_CALL &&
		    is_call_before(module->binary, point->key + 1, length, &call))
			point->ends = ENDS_CALL;
	return point->ends == ENDS_CALL;
}

uint64_t call_site_target(const struct module *module, uint64_t return_address)
{
	struct instruction call;
	bool is_direct = is_call_before(module->binary, return_address,
					binary_arch(module->binary)->direct_call_length, &call) &&
			 call.target == OPERAND_IMMEDIATE;

	return is_direct ? call.immediate : 0;
}

enum call_match call_site_match(struct module *caller, struct code_point *point,
				const struct called_function *callee)
{
	if (!caller->binary->file || !callee->name)
		return CALL_MAY_MATCH;
	uint64_t target = call_site_target(caller, point->key + 1);

	if (!target)
		return call_site_ends_at(caller, point) ? CALL_MAY_MATCH : CALL_DIFFERS;
	if (caller == callee->module && target == callee->start)
		return CALL_MATCHES;
	return match_stub(binary_function_at(caller->binary, target), callee->name);
}
