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

enum call_match call_site_match(struct module *caller, uint64_t return_address,
				const struct called_function *callee)
{
	const struct arch *arch = binary_arch(caller->binary);
	struct instruction call;

	if (!caller->binary->file || !callee->name)
		return CALL_MAY_MATCH;
	if (is_call_before(caller->binary, return_address, arch->direct_call_length, &call) &&
	    call.target == OPERAND_IMMEDIATE) {
		if (caller == callee->module && (uint64_t)call.immediate == callee->start)
			return CALL_MATCHES;
		return match_stub(binary_function_at(caller->binary, call.immediate), callee->name);
	}
	for (size_t length = arch->shortest_call; length <= arch->longest_call; length++)
		if (is_call_before(caller->binary, return_address, length, &call))
			return CALL_MAY_MATCH;
	return CALL_DIFFERS;
}
