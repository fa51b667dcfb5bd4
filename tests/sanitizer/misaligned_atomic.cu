// An atomic on a counter in a packed record.
#include "planted.h"

__global__ void count(char* record, int offset) {
  atomicAdd(reinterpret_cast<int*>(record + offset), 1);  // finds: misaligned
}

int main() {
  Array<char> record(16);
  count<<<1, 32>>>(record, BUG ? 2 : 4);
  return finish();
}
