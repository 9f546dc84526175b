#include "report/workspace/kernel_advice.h"

#include "common/base/text.h"
#include "common/binary/kernel/vmlinux.h"

#define HOW_TO_GET_CODE                                                                            \
	"Record as root with /proc/kcore, or with the kernel's debug package or --vmlinux."

/* What a recording says when it has no code, or NULL if all have it. */
static const char *reason_for_none(const struct profile *profile)
{
	vector_each(recording, &profile->recordings)
		if (!property_find(&recording->properties, PROPERTY_KERNEL_CODE))
			return property_find(&recording->properties, PROPERTY_NO_KERNEL_CODE)
				       ?: "neither the recorder nor a vmlinux had it";
	return NULL;
}

/* No way of recording would then help. */
static bool has_unknown_kernels(const struct profile *profile)
{
	vector_each(recording, &profile->recordings)
		if (arch_named(property_find(&recording->properties, "arch"))->has_known_kernel)
			return false;
	return true;
}

static const char *recorded_vmlinux(const struct profile *profile)
{
	vector_each(recording, &profile->recordings) {
		const char *path = property_find(&recording->properties, PROPERTY_KERNEL_CODE);

		if (path && strcmp(path, "/proc/kcore"))
			return path;
	}
	return NULL;
}

char *kernel_advice_on_code(const struct profile *profile, uint32_t binary)
{
	const struct catalog_binary *subject = &profile->catalog.binaries.at[binary];
	const char *reason = reason_for_none(profile), *vmlinux = recorded_vmlinux(profile);
	bool is_module = subject->kind == BINARY_MODULE;
	AUTO_FREE char *name = text_printable(subject->key.name);

	if (!strcmp(name, "[bpf]") || text_starts_with(name, "[__builtin__"))
		return must_format("%s is made as the kernel runs, and its code is not read.",
				   name);
	if (has_unknown_kernels(profile))
		return must_strdup(UNKNOWN_KERNEL_REASON ".");
	if (is_module && (reason || vmlinux))
		return must_format(
			"the code of %s is only in /proc/kcore. Record as root, on a kernel that has it.",
			name);
	if (reason)
		return must_format("the kernel's code can't be read: %s. " HOW_TO_GET_CODE, reason);
	if (vmlinux)
		return must_format(
			"the kernel's code came from %s, which is gone or lacks this part. "
			"Use --vmlinux, or record with /proc/kcore.",
			vmlinux);
	return must_format("the recording lacks this part of %s: it holds only the functions that "
			   "were sampled, and one with a probe in it can't be read.",
			   name);
}

char *kernel_advice_on_types(const struct profile *profile, uint32_t binary)
{
	const struct catalog_binary *subject = &profile->catalog.binaries.at[binary];
	AUTO_FREE char *name = text_printable(subject->key.name);

	return must_format(
		"this machine has no BTF for that build of %s. Run prep, or prep --pack, "
		"where it is running%s.",
		name, subject->kind == BINARY_KERNEL ? ", or use --vmlinux" : "");
}

static bool has_kernel_samples_in_other(const struct profile *profile, unsigned details)
{
	const struct catalog *catalog = &profile->catalog;

	vector_each(cell, &profile->cells) {
		const struct event *event = &catalog->events.at[cell->key.event];

		if (event->role != ROLE_OTHER || event->flags & EVENT_NO_KERNEL)
			continue;
		/* Cells that don't tell their function may be the kernel's. */
		if (!(details & (DETAIL_FUNCTION | DETAIL_INSTRUCTION)) ||
		    binary_is_kernel(
			    catalog->binaries
				    .at[catalog->functions.at[cell->key.function].key.binary]
				    .kind))
			return true;
	}
	return false;
}

char *kernel_advice_on_other(const struct workspace *workspace)
{
	const char *reason = reason_for_none(&workspace->profile);

	if (!reason ||
	    !has_kernel_samples_in_other(&workspace->profile, workspace->load->tally.details))
		return NULL;
	if (has_unknown_kernels(&workspace->profile))
		return must_strdup("Kernel samples are all in other, as " UNKNOWN_KERNEL_REASON
				   ".");
	return must_format(
		"Kernel samples are all in other, for lack of the kernel's code: %s.\n" HOW_TO_GET_CODE,
		reason);
}

void kernel_advice_note_other(struct workspace *workspace)
{
	AUTO_FREE char *advice = kernel_advice_on_other(workspace);

	if (advice)
		note_add(workspace, NOTE_REMARK, "%s", advice);
}
