/* Turns slabs of rows into slabs of columns, on any number of ranks. With a side as its argument,
 * it also times that. */
#include <restride_exchange.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int status) {
  if (status == RESTRIDE_OK) return;
  fprintf(stderr, "%s\n", restride_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/* This rank's slab, cut along that axis and contiguous along the other. */
static double* make_slab(restride_piece* piece, int64_t side, int axis) {
  int rank = 0;
  int64_t grid[2] = {1, 1};
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  grid[axis] = ranks;
  *piece = (restride_piece){.array = {.dtype = RESTRIDE_F64, .rank = 2}};
  check(restride_block_of(2, (int64_t[]){side, side}, grid, rank, piece->first,
                          piece->array.extents));
  piece->array.strides[axis] = side;
  piece->array.strides[1 - axis] = 1;
  double* data = calloc(piece->array.extents[axis] * side + 1, sizeof(double));
  if (data == NULL) MPI_Abort(MPI_COMM_WORLD, 1);
  piece->array.data = data;
  return data;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int64_t side = argc > 1 ? strtol(argv[1], NULL, 10) : 600;
  restride_piece from;
  restride_piece to;
  double* rows = make_slab(&from, side, 0);
  double* columns = make_slab(&to, side, 1);
  for (int64_t k = 0; k < from.array.extents[0] * side; ++k)
    rows[k] = (double)(from.first[0] * side + k);

  restride_exchange* transpose = NULL;
  check(restride_exchange_create(&transpose, MPI_COMM_WORLD, &to, 1, &from, 1, NULL));
  check(restride_exchange_run(transpose, RESTRIDE_FORWARD, NULL, 0));

  int wrong = 0;
  for (int64_t j = 0; j < to.array.extents[1]; ++j) {
    for (int64_t i = 0; i < side; ++i)
      wrong |= columns[j * side + i] != (double)(i * side + to.first[1] + j);
  }
  if (argc > 1) {
    const int runs = 50;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int run = 0; run < runs; ++run)
      check(restride_exchange_run(transpose, RESTRIDE_FORWARD, NULL, 0));
    if (from.first[0] == 0) printf("%.4f ms\n", (MPI_Wtime() - start) / runs * 1e3);
  }

  restride_exchange_free(transpose);
  free(rows);
  free(columns);
  MPI_Finalize();
  return wrong;
}
