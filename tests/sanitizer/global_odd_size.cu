// A terminator for which a string of 37 bytes has no room, though its last word has.
#include "planted.h"

__global__ void terminate(char* text, int length) {
  text[length] = 0;  // finds: out-of-bounds
}

int main() {
  Array<char> text(BUG ? 37 : 38);
  terminate<<<1, 1>>>(text, 37);
  return finish();
}
