// Reads a code object with AMD's comgr, as HIP does when it loads one. Prints its target, and then
// each kernel whose metadata, code and descriptor are all found.

#include <amd_comgr/amd_comgr.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  if ((call) != AMD_COMGR_STATUS_SUCCESS) {                                    \
    fprintf(stderr, "%s failed\n", #call);                                     \
    exit(1);                                                                   \
  }

static char *text(amd_comgr_metadata_node_t map, const char *key) {
  amd_comgr_metadata_node_t node;
  size_t size;
  CHECK(amd_comgr_metadata_lookup(map, key, &node));
  CHECK(amd_comgr_get_metadata_string(node, &size, NULL));
  char *value = malloc(size);
  CHECK(amd_comgr_get_metadata_string(node, &size, value));
  return value;
}

int main(void) {
  static char image[1 << 24], target[256];
  size_t size = fread(image, 1, sizeof image, stdin), count;

  amd_comgr_data_t data;
  CHECK(amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &data));
  CHECK(amd_comgr_set_data(data, size, image));
  size = sizeof target;
  CHECK(amd_comgr_get_data_isa_name(data, &size, target));
  puts(target);

  amd_comgr_metadata_node_t metadata, kernels, kernel;
  amd_comgr_symbol_t symbol;
  CHECK(amd_comgr_get_data_metadata(data, &metadata));
  CHECK(amd_comgr_metadata_lookup(metadata, "amdhsa.kernels", &kernels));
  CHECK(amd_comgr_get_metadata_list_size(kernels, &count));
  for (size_t index = 0; index < count; index++) {
    CHECK(amd_comgr_index_list_metadata(kernels, index, &kernel));
    CHECK(amd_comgr_symbol_lookup(data, text(kernel, ".name"), &symbol));
    CHECK(amd_comgr_symbol_lookup(data, text(kernel, ".symbol"), &symbol));
    puts(text(kernel, ".name"));
  }
}
