// See context.h for the layout of a saved context.
//
// Changing the floating-point environment is slow, so it is compared first.

    .text
    .globl context_switch, context_start, float_environment, float_environment_set
    .hidden context_switch, context_start, float_environment, float_environment_set
    .type float_environment, %function
    .type float_environment_set, %function
    .type context_switch, %function
    .type context_start, %function

#if defined(__x86_64__)

// Leaves in rax, from its low end: SSE's MXCSR, the x87's control word, and the x87's flags.
.macro read_environment
    stmxcsr -8(%rsp)
    fnstcw -4(%rsp)
    fnstsw %ax
    andl $0x3f, %eax
    shll $16, %eax
    movzwl -4(%rsp), %ecx
    orl %ecx, %eax
    shlq $32, %rax
    movl -8(%rsp), %ecx
    orq %rcx, %rax
.endm

float_environment:
    .cfi_startproc
    read_environment
    ret
    .cfi_endproc

float_environment_set:
    .cfi_startproc
    read_environment
    cmpq %rax, %rdi
    jne .Lchange_environment
    ret
.Lchange_environment: // from rax to rdi
    movq %rdi, -8(%rsp)
    ldmxcsr -8(%rsp)
    xorq %rdi, %rax
    shrq $32, %rax
    jz 1f
    fnstenv -40(%rsp)
    shrq $32, %rdi
    movw %di, -40(%rsp)
    shrl $16, %edi
    movw %di, -36(%rsp)
    fldenv -40(%rsp)
1:  ret
    .cfi_endproc

    .p2align 4
context_switch:
    pushq %rbp
    pushq %rbx
    pushq %r12
    pushq %r13
    pushq %r14
    pushq %r15
    read_environment
    pushq %rax
    movq %rsp, (%rdi)
    movq %rsi, %rsp
    popq %rdi
    popq %r15
    popq %r14
    popq %r13
    popq %r12
    popq %rbx
    popq %rbp
    cmpq %rax, %rdi
    jne .Lchange_environment
    ret

context_start:
    .cfi_startproc
    .cfi_undefined rip
    callq *%rbx
    ud2
    .cfi_endproc

#elif defined(__aarch64__)

// Leaves in x2, from its low end: the control register and the status register.
.macro read_environment
    mrs x2, fpcr
    mrs x3, fpsr
    bfi x2, x3, #32, #32
.endm

    .p2align 2
float_environment:
    .cfi_startproc
    read_environment
    mov x0, x2
    ret
    .cfi_endproc

float_environment_set:
    .cfi_startproc
    read_environment
    cmp x0, x2
    b.ne .Lchange_environment
    ret
.Lchange_environment: // from x2 to x0
    lsr x3, x0, #32
    msr fpsr, x3
    cmp w0, w2
    b.eq 1f
    mov w0, w0
    msr fpcr, x0
1:  ret
    .cfi_endproc

    .p2align 4
context_switch:
    sub sp, sp, #160
    stp x19, x20, [sp, #0]
    stp x21, x22, [sp, #16]
    stp x23, x24, [sp, #32]
    stp x25, x26, [sp, #48]
    stp x27, x28, [sp, #64]
    stp d8, d9, [sp, #80]
    stp d10, d11, [sp, #96]
    stp d12, d13, [sp, #112]
    stp d14, d15, [sp, #128]
    stp x29, x30, [sp, #144]
    read_environment
    str x2, [sp, #-16]!
    mov x3, sp
    str x3, [x0]
    mov sp, x1
    ldr x0, [sp], #16
    ldp x19, x20, [sp, #0]
    ldp x21, x22, [sp, #16]
    ldp x23, x24, [sp, #32]
    ldp x25, x26, [sp, #48]
    ldp x27, x28, [sp, #64]
    ldp d8, d9, [sp, #80]
    ldp d10, d11, [sp, #96]
    ldp d12, d13, [sp, #112]
    ldp d14, d15, [sp, #128]
    ldp x29, x30, [sp, #144]
    add sp, sp, #160
    cmp x0, x2
    b.ne .Lchange_environment
    ret

context_start:
    .cfi_startproc
    .cfi_undefined x30
    blr x19
    brk #0
    .cfi_endproc

#endif

    .section .note.GNU-stack, "", %progbits
