// The settings that AMD's device library reads, with the values that hipcc gives them by default.
#define SETTING __attribute__((address_space(4), visibility("protected"))) const

SETTING _Bool __oclc_unsafe_math_opt = 0;
SETTING _Bool __oclc_finite_only_opt = 0;
SETTING _Bool __oclc_correctly_rounded_sqrt32 = 1;
SETTING _Bool __oclc_wavefrontsize64 = WAVE_SIZE == 64;
SETTING int __oclc_wavefrontsize_log2 = WAVE_SIZE == 64 ? 6 : 5;
SETTING int __oclc_ISA_version = ISA_VERSION;
SETTING int __oclc_ABI_version = 500;
