/* Moves global arrays between two ways of sharing them out among MPI ranks. docs/exchange.md is the
 * manual. The functions return what those of restride.h do. */
#ifndef RESTRIDE_EXCHANGE_H
#define RESTRIDE_EXCHANGE_H

#include <mpi.h>
#include <restride.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { RESTRIDE_FORWARD, RESTRIDE_BACKWARD, RESTRIDE_FOLD, RESTRIDE_FOLD_MIN, RESTRIDE_FOLD_MAX };
enum { RESTRIDE_BUFFERS_AUTOMATIC, RESTRIDE_BUFFERS_DEVICE, RESTRIDE_BUFFERS_PINNED };
enum { RESTRIDE_OWNER_SOLE, RESTRIDE_OWNER_FIRST };

typedef struct restride_piece {
  restride_array array;
  int64_t first[RESTRIDE_MAX_RANK]; /* The global index of its first element. */
  int field;                        /* Which global array it is a part of. */
} restride_piece;

/* Members that you don't need must be zero. */
typedef struct restride_exchange_options {
  int64_t period[RESTRIDE_MAX_RANK]; /* An axis whose period is 0 doesn't wrap. */
  int period_axes;                   /* 0, or those of the field that has most. */
  int buffers;
  int owner;
  const restride_array* parameters;
  int parameter_count;
} restride_exchange_options;

typedef struct restride_exchange restride_exchange;

/* All ranks call this together, with the pieces that they want and those that they have. A mistake
 * on any fails on all. `options` may be NULL. */
int restride_exchange_create(restride_exchange** exchange, MPI_Comm comm, const restride_piece* to,
                             int to_count, const restride_piece* from, int from_count,
                             const restride_exchange_options* options);

/* These take an argument for each parameter. A run is a start and a finish. */
int restride_exchange_run(restride_exchange* exchange, int direction,
                          const restride_array* arguments, int count);
int restride_exchange_start(restride_exchange* exchange, int direction,
                            const restride_array* arguments, int count);
/* Drives the messages, and sets `arrived` to 1 if the finish would not wait, and otherwise to 0. */
int restride_exchange_test(restride_exchange* exchange, int* arrived);
int restride_exchange_finish(restride_exchange* exchange);

/* Waits for messages that are under way. It takes NULL too. */
void restride_exchange_free(restride_exchange* exchange);

/* A rank's block when each axis is cut into grid[axis] parts, counted as by MPI_Cart_create. */
int restride_block_of(int axes, const int64_t* extents, const int64_t* grid, int rank,
                      int64_t* block_first, int64_t* block_extents);

#ifdef __cplusplus
}
#endif

#endif
