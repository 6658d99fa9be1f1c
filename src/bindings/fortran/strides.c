/* A contiguous copy of an array of any rank and type, which Fortran cannot index. */

#include <ISO_Fortran_binding.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

struct copy {
  CFI_CDESC_T(CFI_MAX_RANK) original;
  long double elements[]; /* Of any type. */
};

static char* copy_axis(const CFI_cdesc_t* array, int axis, char* strided, char* packed, bool back) {
  if (axis < 0) {
    memcpy(back ? strided : packed, back ? packed : strided, array->elem_len);
    return packed + array->elem_len;
  }
  for (CFI_index_t i = 0; i < array->dim[axis].extent; ++i)
    packed = copy_axis(array, axis - 1, strided + i * array->dim[axis].sm, packed, back);
  return packed;
}

/* Null if memory runs out. */
void* herald_copy_strided(const CFI_cdesc_t* array, size_t bytes) {
  struct copy* made = malloc(sizeof *made + bytes);
  if (made == NULL) return NULL;
  memcpy(&made->original, array, sizeof *array + array->rank * sizeof array->dim[0]);
  copy_axis(array, array->rank - 1, array->base_addr, (char*)made->elements, false);
  return made->elements;
}

void herald_free_strided_copy(char* elements, bool write_back) {
  struct copy* made = (struct copy*)(elements - offsetof(struct copy, elements));
  const CFI_cdesc_t* array = (const CFI_cdesc_t*)&made->original;
  if (write_back) copy_axis(array, array->rank - 1, array->base_addr, elements, true);
  free(made);
}
