// `virtual_functions.cu` as a debug build, which inlines nothing and keeps variables in memory.
// nvcc: -G
#include "virtual_functions.cu"
