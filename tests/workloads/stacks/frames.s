# Functions with known frames, for made-up samples. It is never run.
	.macro function name
	.type \name, @function
\name:	.cfi_startproc
	.endm

	.macro end name
	.cfi_endproc
	.size \name, . - \name
	.endm

	.text
	.globl _start
	function _start
	.cfi_undefined rip
	call outer
after_outer:
	ud2
	end _start

	function outer
	push %rbx
	.cfi_adjust_cfa_offset 8
in_outer:
	call first
after_first:
	call second
after_second:
	call *%rax
after_pointer:
	pop %rbx
	.cfi_adjust_cfa_offset -8
	ret
	end outer

	function linked
	push %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_offset rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register rbp
in_linked:
	call linked
after_linked:
	pop %rbp
	.cfi_def_cfa rsp, 8
in_epilogue:
	ret
	end linked

	function first
	nop
in_first:
	ret
	end first

	function second
	ret
	end second
	.section .note.GNU-stack, "", @progbits
