// Locks and shuffles within a warp, in a build that inlines nothing.
// nvcc: -G
#include "lockstep.h"

int main() {
  check_lockstep_idioms();
  return pass();
}
