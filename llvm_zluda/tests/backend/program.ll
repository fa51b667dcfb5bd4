; Two kernels, and every kind of reference that a program can hold.

@imported = external addrspace(1) global [4 x i32]
@imported_constant = external addrspace(4) global i32

@counters = addrspace(1) global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@protected = protected addrspace(1) global i32 5
@hidden = hidden addrspace(1) global i32 6
@zeros = protected addrspace(1) global [5000 x i32] zeroinitializer, align 512
@primes = internal addrspace(4) constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]

@pointers = protected addrspace(1) global [3 x ptr addrspace(1)] [
  ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @counters, i64 8),
  ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @imported, i64 4),
  ptr addrspace(1) @zeros
]
@functions = protected addrspace(4) constant [2 x ptr] [ptr @double, ptr @square]

define i32 @double(i32 %x) noinline {
  %result = add i32 %x, %x
  ret i32 %result
}

define i32 @square(i32 %x) noinline {
  %result = mul i32 %x, %x
  ret i32 %result
}

define amdgpu_kernel void @calls(i32 %i) {
  %slot = getelementptr ptr, ptr addrspace(4) @functions, i32 %i
  %callee = load ptr, ptr addrspace(4) %slot
  %a = call i32 %callee(i32 %i)
  %b = call i32 @square(i32 %a)
  store i32 %b, ptr addrspace(1) @imported
  ret void
}

define amdgpu_kernel void @variables(i32 %i) {
  %slot = getelementptr i32, ptr addrspace(4) @primes, i32 %i
  %a = load i32, ptr addrspace(4) %slot
  %b = load i32, ptr addrspace(4) @imported_constant
  store i32 %a, ptr addrspace(1) @counters
  store i32 %a, ptr addrspace(1) @protected
  store i32 %a, ptr addrspace(1) @hidden
  store i32 %b, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @zeros, i64 16000)
  store i32 %b, ptr addrspace(1) @imported
  ret void
}
