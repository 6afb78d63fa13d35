/*
 * The C twin of RoundTrips.java: counts 8-byte round trips in each tenth of a second.
 *
 *   mpirun -n 2 round_trips SECONDS
 */
#include <time.h>

#include "support.h"

enum { TENTH_NANOS = 100000000, STOP = -1 };

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void count(int tenths) {
  long long start = now(), out = 0, in;
  long long *trips = allocate_zeros(tenths, sizeof *trips);
  for (;; out++) {
    MPI_Send(&out, 1, MPI_LONG_LONG, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(&in, 1, MPI_LONG_LONG, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (in != out) fail("a round trip returned wrong data");
    long long tenth = (now() - start) / TENTH_NANOS;
    if (tenth >= tenths) break;
    trips[tenth]++;
  }
  out = STOP;
  MPI_Send(&out, 1, MPI_LONG_LONG, 1, 0, MPI_COMM_WORLD);
  printf("trips");
  for (int i = 0; i < tenths; i++) printf(" %lld", trips[i]);
  printf("\n");
}

static void echo(void) {
  for (long long value;;) {
    MPI_Recv(&value, 1, MPI_LONG_LONG, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (value == STOP) return;
    MPI_Send(&value, 1, MPI_LONG_LONG, 0, 0, MPI_COMM_WORLD);
  }
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int seconds = argc == 2 ? atoi(argv[1]) : 0;
  if (seconds < 1 || ranks != 2) fail("usage: mpirun -n 2 round_trips SECONDS");
  if (rank == 0) {
    count(10 * seconds);
  } else {
    echo();
  }
  return MPI_Finalize();
}
