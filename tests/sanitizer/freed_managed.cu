// A list that still points to a node of managed memory which was freed.
#include "planted.h"

struct Node {
  Node* next;
  int value;
};

__global__ void clear_next(Node* head) {
  if (head->next) head->next->value = 0;  // finds: use-after-free
}

int main() {
  Node* head;
  CUDA(cudaMallocManaged(&head, sizeof(Node)));
  CUDA(cudaMallocManaged(&head->next, sizeof(Node)));
  CUDA(cudaFree(head->next));
  if (!BUG) head->next = nullptr;
  clear_next<<<1, 1>>>(head);
  CUDA(cudaFree(head));
  return finish();
}
