/* restride for C99 and later. docs/c-fortran.md is the manual. Any thread may call these functions,
 * and no exception leaves them. */
#ifndef RESTRIDE_H
#define RESTRIDE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RESTRIDE_MAX_RANK 32

/* What the functions return. After bad input nothing has been written. */
enum { RESTRIDE_OK, RESTRIDE_BAD_INPUT, RESTRIDE_NO_MEMORY, RESTRIDE_FAILURE };

/* Complex types go by total bits. An opaque element is only copied. */
enum {
  RESTRIDE_OPAQUE,
  RESTRIDE_U8,
  RESTRIDE_F16,
  RESTRIDE_BF16,
  RESTRIDE_I32,
  RESTRIDE_F32,
  RESTRIDE_I64,
  RESTRIDE_F64,
  RESTRIDE_C64,
  RESTRIDE_C128,
  RESTRIDE_BOOL,
  RESTRIDE_I8,
  RESTRIDE_I16,
  RESTRIDE_U16,
  RESTRIDE_U32,
  RESTRIDE_U64
};

enum { RESTRIDE_HOST, RESTRIDE_PINNED, RESTRIDE_DEVICE, RESTRIDE_MANAGED };

/* A strided array. It owns nothing. Members that you don't need must be zero. */
typedef struct restride_array {
  const void* data; /* The element whose indices are all zero. An output's is written through. */
  int dtype;
  int memory;
  int rank;
  int64_t extents[RESTRIDE_MAX_RANK];
  int64_t strides[RESTRIDE_MAX_RANK]; /* In elements, and of either sign. */
  size_t stride_unit;                 /* If not zero, strides count this many bytes instead. */
  size_t element_size;                /* Of an opaque element. */
  int conjugate;                      /* An input's values are conjugated, */
  int scaled;                         /* and then multiplied by */
  double factor[2];                   /* this real and imaginary part. */
} restride_array;

/* Why the calling thread's last failed call failed. It is valid until the next one fails. */
const char* restride_last_error(void);

/* Starts Kokkos if nobody has, as any other call would. */
int restride_initialize(void);
/* Ends Kokkos if restride started it, as the program's exit would. Later calls fail. */
int restride_finalize(void);

/* `stream` is a cudaStream_t on which work for the GPU is queued. With NULL, a call waits for all
 * earlier work and for its own. Work on the CPU waits for the stream if it has an operand in pinned
 * or managed memory, and is always done on return. */

int restride_copy(const restride_array* dst, const restride_array* src, void* stream);
/* As NumPy's transpose: dst->extents[i] == src->extents[axes[i]]. There is one for each axis. */
int restride_permute(const restride_array* dst, const restride_array* src, const int* axes,
                     void* stream);
/* `value` is on the host, and is read at once. It is a number of type `dtype`, converted as by a
 * copy, or with RESTRIDE_OPAQUE the bits of one element. Elements have 1, 2, 4, 8 or 16 bytes. */
int restride_fill(const restride_array* dst, const void* value, int dtype, void* stream);
/* c = a + b, and so on. `c` may be exactly `a` or `b`. A NaN in either input gives a NaN. */
int restride_add(const restride_array* c, const restride_array* a, const restride_array* b,
                 void* stream);
int restride_multiply(const restride_array* c, const restride_array* a, const restride_array* b,
                      void* stream);
int restride_minimum(const restride_array* c, const restride_array* a, const restride_array* b,
                     void* stream);
int restride_maximum(const restride_array* c, const restride_array* a, const restride_array* b,
                     void* stream);

/* As NumPy's take: place i along `axis` of dst gets place list[i] of src. The list has rank 1 and
 * integers of 32 or 64 bits, which count from 0. All three arrays are within one side's reach. An
 * index out of range is bad input, but stops the program if the call is queued on a GPU. */
int restride_take(const restride_array* dst, const restride_array* src, int axis,
                  const restride_array* list, void* stream);
/* Place list[i] of dst gets place i of src. No index may come twice; with no stream that is
 * verified. */
int restride_put(const restride_array* dst, const restride_array* src, int axis,
                 const restride_array* list, void* stream);

/* A plan serves any arrays of the types, extents and strides that it was made for. */
typedef struct restride_plan restride_plan;

int restride_plan_copy(restride_plan** plan, const restride_array* dst, const restride_array* src);
int restride_plan_permute(restride_plan** plan, const restride_array* dst,
                          const restride_array* src, const int* axes);
int restride_plan_add(restride_plan** plan, const restride_array* c, const restride_array* a,
                      const restride_array* b);
int restride_plan_multiply(restride_plan** plan, const restride_array* c, const restride_array* a,
                           const restride_array* b);
int restride_plan_minimum(restride_plan** plan, const restride_array* c, const restride_array* a,
                          const restride_array* b);
int restride_plan_maximum(restride_plan** plan, const restride_array* c, const restride_array* a,
                          const restride_array* b);
/* `b` is NULL for a copy or a permute. */
int restride_execute(const restride_plan* plan, const restride_array* dst, const restride_array* a,
                     const restride_array* b, void* stream);
void restride_plan_free(restride_plan* plan);

/* Many calls in a few launches. Using a batch that was freed, or freeing it again, is bad input. */
typedef struct restride_batch restride_batch;

/* It works on the very arrays that are listed. */
int restride_batch_create(restride_batch** batch);
/* Every operand that lies in one of these `count` parameters moves with it, to the argument that a
 * run is given in its place. */
int restride_batch_create_for(restride_batch** batch, const restride_array* parameters, int count);

int restride_batch_copy(restride_batch* batch, const restride_array* dst,
                        const restride_array* src);
int restride_batch_fill(restride_batch* batch, const restride_array* dst, const void* value,
                        int dtype);
int restride_batch_add(restride_batch* batch, const restride_array* c, const restride_array* a,
                       const restride_array* b);
int restride_batch_multiply(restride_batch* batch, const restride_array* c, const restride_array* a,
                            const restride_array* b);
int restride_batch_minimum(restride_batch* batch, const restride_array* c, const restride_array* a,
                           const restride_array* b);
int restride_batch_maximum(restride_batch* batch, const restride_array* c, const restride_array* a,
                           const restride_array* b);

/* Checks the entries against each other, and waits. The first run after a new entry does this too.
 */
int restride_batch_plan(restride_batch* batch, void* stream);
int restride_batch_run(restride_batch* batch, void* stream);
/* Each argument has its parameter's type, extents, strides and memory. */
int restride_batch_run_on(restride_batch* batch, const restride_array* arguments, int count,
                          void* stream);
int restride_batch_free(restride_batch* batch);

#ifdef __cplusplus
}
#endif

#endif
