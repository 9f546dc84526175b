// arm64 functions with known frames, for made-up samples. It is never run.
	.macro function name
	.type \name, %function
\name:
	.endm

	.macro end name
	.size \name, . - \name
	.endm

	.text
	.globl _start
	function _start
	.cfi_startproc
	.cfi_undefined x30
	bl outer
after_outer:
	brk #0
	.cfi_endproc
	end _start

// As gcc writes it: the record is at the bottom, and the table is silent on the frame pointer.
	function outer
	.cfi_startproc
	paciasp
	.cfi_negate_ra_state
	stp x29, x30, [sp, #-48]!
	.cfi_def_cfa_offset 48
	.cfi_offset x29, -48
	.cfi_offset x30, -40
	mov x29, sp
	bl leaf
after_leaf:
	bl lagging
after_lagging:
	bl bare
after_bare:
	bl unlinked
after_unlinked:
	bl lost
after_lost:
	ldp x29, x30, [sp], #48
	.cfi_restore x29
	.cfi_restore x30
	.cfi_def_cfa_offset 0
	autiasp
	ret
	.cfi_endproc
	end outer

	function leaf
	.cfi_startproc
	ret
	.cfi_endproc
	end leaf

// As clang 14 writes it: the table is right only between the prologue and the epilogue.
	function lagging
	.cfi_startproc
	stp x29, x30, [sp, #-16]!
in_lagging_prologue:
	mov x29, sp
	.cfi_def_cfa x29, 16
	.cfi_offset x30, -8
	.cfi_offset x29, -16
	bl leaf
	ldp x29, x30, [sp], #16
in_lagging_epilogue:
	ret
	.cfi_endproc
	end lagging

	function bare
	str x30, [sp, #-16]!
	bl leaf
after_bares_leaf:
	ldr x30, [sp], #16
	ret
	end bare

// It saves the pair, and uses x29 as any other register.
	function unlinked
	.cfi_startproc
	stp x29, x30, [sp, #-16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	bl leaf
after_unlinkeds_leaf:
	ldp x29, x30, [sp], #16
	ret
	.cfi_endproc
	end unlinked

// Only the frame pointer leads out of it.
	function lost
	.inst 0
in_lost:
	.inst 0
	end lost

	function restore
	mov x8, #139
	svc #0
	end restore
