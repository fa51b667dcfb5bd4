// What the files of the device library share. `LibraryCall` describes how they are called.
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long u64;
typedef signed char s8;
typedef short s16;
typedef int s32;
typedef long s64;

// The C name is free to be short. The symbol has a dot, which no name in PTX can have.
#define EXPORT(file, name) __asm__(#file "." #name)
