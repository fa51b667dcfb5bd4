// `printf.cu` as a debug build, which inlines nothing and keeps variables in memory.
// nvcc: -G
#include "printf.cu"
