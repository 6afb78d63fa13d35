/* The twin of TaskGraph.java: each rank runs its own columns, and sends a result once to each other
   rank that needs it. */
#include <stdint.h>
#include <string.h>

#include "support.h"

enum { GRAPHS = 5, MAX_INPUTS = 3 };
static const double USE_SECONDS = 0.2;

typedef enum { STENCIL, FFT, TREE, INDEPENDENT } pattern;
static const char *const PATTERNS[] = {"stencil", "fft", "tree", "independent"};

typedef struct {
  pattern pattern;
  long iterations;
  int length, steps, per_rank, width;
  uint64_t checksum;
} graph;

static int rank, ranks;

static __attribute__((noinline)) uint64_t compute(long iterations) {
  uint64_t state = iterations;
  for (long i = 0; i < iterations; i++) state = (state ^ (state >> 29)) * 0x5851f42d4c957f2dULL + 1;
  return state;
}

static double iterations_per_micro(void) {
  static volatile long rounds = 50000;
  double best = 0;
  for (int i = 0; i < 2000; i++) {
    double start = MPI_Wtime();
    long done = rounds + (compute(rounds) == 0);
    double speed = done / (1e6 * (MPI_Wtime() - start));
    if (speed > best) best = speed;
  }
  return best;
}

/* Returns how many columns of the row before a task needs. */
static int inputs_of(const graph *g, int step, int column, int *inputs) {
  int wanted[MAX_INPUTS] = {-1, -1, -1}, count = 0;
  if (g->pattern == STENCIL) {
    for (int i = 0; i < 3; i++) wanted[i] = column - 1 + i;
  } else if (g->pattern == FFT) {
    wanted[0] = column;
    wanted[1] = column ^ 1 << step % (32 - __builtin_clz(g->width - 1));
  } else if (g->pattern == TREE) {
    wanted[0] = column / 2;
  }
  for (int i = 0; i < MAX_INPUTS; i++)
    if (step > 0 && wanted[i] >= 0 && wanted[i] < g->width) inputs[count++] = wanted[i];
  return count;
}

/* Brings this rank the results of the row before that its tasks need. A column is its own tag. */
static void exchange(const graph *g, int step, uint64_t *row, int *last_taker, MPI_Request *requests) {
  int count = 0, inputs[MAX_INPUTS];
  for (int column = 0; column < g->width; column++) last_taker[column] = -1;
  for (int column = 0; column < g->width; column++) {
    int taker = column / g->per_rank;
    for (int i = inputs_of(g, step, column, inputs); i-- > 0;) {
      int input = inputs[i], maker = input / g->per_rank;
      uint64_t *value = row + (size_t)input * g->length;
      if (maker == taker || last_taker[input] == taker) continue;
      last_taker[input] = taker;
      if (taker == rank)
        MPI_Irecv(value, g->length, MPI_UINT64_T, maker, input, MPI_COMM_WORLD, &requests[count++]);
      if (maker == rank)
        MPI_Isend(value, g->length, MPI_UINT64_T, taker, input, MPI_COMM_WORLD, &requests[count++]);
    }
  }
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

/* Runs the graph once, and returns the seconds of the slowest rank. */
static double time_graph(graph *g) {
  size_t row_length = (size_t)g->width * g->length;
  uint64_t *rows = allocate(2 * row_length, sizeof *rows), *row = rows, *next = rows + row_length;
  int *last_taker = allocate(g->width, sizeof *last_taker), inputs[MAX_INPUTS];
  MPI_Request *requests = allocate((size_t)MAX_INPUTS * g->width, sizeof *requests);
  int first = rank * g->per_rank, end = first + g->per_rank;
  memset(rows, 1, 2 * row_length * sizeof *rows);
  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  for (int step = 0; step < g->steps; step++) {
    exchange(g, step, row, last_taker, requests);
    for (int column = first; column < end; column++) {
      uint64_t *result = next + (size_t)column * g->length, hash = column + 1;
      int count = inputs_of(g, step, column, inputs);
      for (int i = 0; i < count; i++)
        hash = ((33 * hash) << 7 | (33 * hash) >> 57) + row[(size_t)inputs[i] * g->length];
      memset(result, 0, g->length * sizeof *result);
      result[0] = hash;
      __asm__ volatile("" : "+r"(g->iterations)); /* Each task computes anew. */
      result[g->length - 1] = compute(g->iterations);
    }
    uint64_t *done = next;
    next = row;
    row = done;
  }
  double seconds = MPI_Wtime() - start;
  g->checksum = 0;
  for (int column = first; column < end; column++) g->checksum += row[(size_t)column * g->length];
  MPI_Allreduce(MPI_IN_PLACE, &g->checksum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  free(rows);
  free(last_taker);
  free(requests);
  return seconds;
}

static graph parse(const char *text, double speed) {
  char name[16];
  double micros;
  int bytes;
  graph g = {0};
  if (sscanf(text, "%15[a-z]:%lf:%d:%d", name, &micros, &bytes, &g.steps) != 4 || bytes < 16)
    fail("a case is pattern:microseconds:bytes:steps, with 16 bytes or more");
  while (strcmp(name, PATTERNS[g.pattern]) != 0)
    if (g.pattern++ == INDEPENDENT) fail("there is no such pattern");
  g.iterations = (long)(micros * speed + 0.5);
  g.length = bytes / sizeof(uint64_t);
  g.per_rank = g.pattern == STENCIL ? 1 : 4;
  g.width = g.per_rank * ranks;
  return g;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  double speed = iterations_per_micro();
  for (int i = 1; i < argc; i++) {
    graph g = parse(argv[i], speed);
    double seconds[GRAPHS];
    for (double until = MPI_Wtime() + USE_SECONDS, more = 1; more;) {
      time_graph(&g);
      more = MPI_Wtime() < until;
      MPI_Bcast(&more, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }
    for (int run = 0; run < GRAPHS; run++) seconds[run] = time_graph(&g);
    qsort(seconds, GRAPHS, sizeof *seconds, ascending);
    if (rank == 0)
      printf("graph %s %f %lld\n", argv[i], 1e6 * seconds[GRAPHS / 2] / g.steps, (long long)g.checksum);
  }
  MPI_Finalize();
  return 0;
}
