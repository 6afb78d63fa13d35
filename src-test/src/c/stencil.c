/*
 * The C twin of the stencil example. It adds in the order of Stencil.java, so that both end with
 * the same bits if the compiler does not fuse multiplications and additions (-ffp-contract=off).
 *
 *   mpirun -n 4 stencil [STEPS [ROWS]]
 */
#include <inttypes.h>
#include <string.h>

#include "support.h"

enum { COLUMNS = 256, STRIDE = COLUMNS + 2, UPWARD = 0, DOWNWARD = 1 };

static int rank, ranks, rows;

static int index_of(int row, int column) { return (row + 1) * STRIDE + column + 1; }

static uint64_t place(int row, int column) {
  return ((uint64_t)rank * rows + row) * COLUMNS + column;
}

static void exchange_edges(double *cells) {
  int above = (rank + ranks - 1) % ranks, below = (rank + 1) % ranks;
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request requests[4];
  MPI_Irecv(cells + index_of(-1, 0), COLUMNS, MPI_DOUBLE, above, DOWNWARD, world, &requests[0]);
  MPI_Irecv(cells + index_of(rows, 0), COLUMNS, MPI_DOUBLE, below, UPWARD, world, &requests[1]);
  MPI_Isend(cells + index_of(0, 0), COLUMNS, MPI_DOUBLE, above, UPWARD, world, &requests[2]);
  MPI_Isend(cells + index_of(rows - 1, 0), COLUMNS, MPI_DOUBLE, below, DOWNWARD, world,
            &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static double smooth(const double *restrict from, double *restrict to) {
  double squares = 0;
  for (int row = 0; row < rows; row++) {
    int start = index_of(row, 0);
    for (int i = start; i < start + COLUMNS; i++) {
      double mean =
          0.2 * (from[i] + from[i - 1] + from[i + 1] + from[i - STRIDE] + from[i + STRIDE]);
      double change = mean - from[i];
      to[i] = mean;
      squares += change * change;
    }
  }
  return squares;
}

static uint64_t checksum(const double *cells) {
  uint64_t sum = 0, bits;
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < COLUMNS; column++) {
      memcpy(&bits, &cells[index_of(row, column)], sizeof bits);
      sum += (2 * place(row, column) + 1) * bits;
    }
  }
  return sum;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int steps = argc > 1 ? atoi(argv[1]) : 100000;
  rows = argc > 2 ? atoi(argv[2]) : 64;
  if (argc > 3 || steps < 1 || rows < 1 || rows > 1 << 20) fail("usage: stencil [STEPS [ROWS]]");

  double *cells = allocate_zeros((rows + 2) * STRIDE, sizeof(double));
  double *next = allocate_zeros((rows + 2) * STRIDE, sizeof(double));
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < COLUMNS; column++) {
      cells[index_of(row, column)] = 1 + place(row, column) % 1009;
    }
  }

  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime(), residual = 0;
  for (int step = 0; step < steps; step++) {
    exchange_edges(cells);
    double squares = smooth(cells, next);
    MPI_Allreduce(&squares, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    double *old = cells;
    cells = next;
    next = old;
  }
  double seconds = MPI_Wtime() - start;

  uint64_t mine = checksum(cells), total;
  MPI_Allreduce(&mine, &total, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("stencil of %d steps, ranks %d, %.3f s\n", steps, ranks, seconds);
    printf("residual %.6e\nchecksum %016" PRIx64 "\n", residual, total);
  }
  return MPI_Finalize();
}
