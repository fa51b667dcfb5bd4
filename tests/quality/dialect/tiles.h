// Products of 16 x 16 tiles on the matrix units. `Factor<T>` has 32 bytes of each of 16 rows of A,
// or of 16 columns of B, and `Sums<T>` is the tile of the result. Strides count elements.
//
// For NVIDIA these are `wmma`, or with USE_MMA `ldmatrix` and `mma`. For AMD they are the WMMA
// built-ins of RDNA 3.
#pragma once
#include "dialect.h"

template <class T> struct SumOf { using type = float; };
template <> struct SumOf<signed char> { using type = int; };
template <class T> using Sum = typename SumOf<T>::type;

#if defined(__HIP__)
#include "tiles_rdna3.h"
#elif defined(USE_MMA)
#include "tiles_mma.h"
#else
#include "tiles_wmma.h"
#endif
