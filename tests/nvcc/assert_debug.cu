// `assert.cu` as a debug build, which inlines nothing and keeps variables in memory.
// nvcc: -G
// stderr: void hand_over(int *, int): block: [1,0,0], thread: [37,0,0] Assertion `value < limit` failed.
#include "assert.cu"
