/*
 * The C twin of the cg example: the same matrix layout, loops and collectives as Cg.java and
 * CgMatrix.java. The problems and their answers are those of NASA's NAS Parallel Benchmarks.
 *
 *   mpirun -n 4 cg S|W|A|B
 */
#include <math.h>
#include <string.h>

#include "nas_random.h"
#include "support.h"

enum { SEED = 314159265, ITERATIONS_PER_STEP = 25, MAX_NONZEROS = 13 };
static const double CONDITION = 0.1, TOLERANCE = 1e-10;

typedef struct {
  const char *name;
  int order, nonzeros, steps;
  double shift, zeta;
} problem;

static const problem PROBLEMS[] = {
    {"S", 1400, 7, 15, 10, 8.5971775078648},
    {"W", 7000, 8, 15, 12, 10.362595087124},
    {"A", 14000, 11, 15, 20, 17.130235054029},
    {"B", 75000, 13, 75, 60, 22.712745482631},
};

/* One rank's rows, compressed. Terms that fall on the same entry are kept apart. */
typedef struct {
  block rows;
  int *row_starts, *columns;
  double *values;
} matrix;

typedef struct {
  int size, positions[MAX_NONZEROS + 1];
  double values[MAX_NONZEROS + 1];
} sparse_vector;

static int find(const sparse_vector *v, int position) {
  int entry = 0;
  while (entry < v->size && v->positions[entry] != position) entry++;
  return entry;
}

static void set(sparse_vector *v, int position, double value) {
  int entry = find(v, position);
  v->positions[entry] = position;
  v->values[entry] = value;
  if (entry == v->size) v->size++;
}

/* Stores a term at its row's next free place, or only counts it if `next` is null. */
static void add_term(matrix *a, int *next, int row, int column, double value) {
  if (next) {
    int at = next[row - a->rows.start]++;
    a->columns[at] = column;
    a->values[at] = value;
  } else {
    a->row_starts[row - a->rows.start + 1]++;
  }
}

static void generate(const problem *p, matrix *a, int *next) {
  uint64_t random = random_after(SEED, 1);
  int power_of_two = 1;
  while (power_of_two < p->order) power_of_two *= 2;
  double decay = pow(CONDITION, 1.0 / p->order), weight = 1;
  sparse_vector v;
  for (int i = 0; i < p->order; i++) {
    v.size = 0;
    while (v.size < p->nonzeros) {
      double value = random_next(&random);
      int position = power_of_two * random_next(&random);
      if (position < p->order && find(&v, position) == v.size) set(&v, position, value);
    }
    set(&v, i, 0.5);
    for (int j = 0; j < v.size; j++) {
      if (!contains(a->rows, v.positions[j])) continue;
      for (int k = 0; k < v.size; k++) {
        add_term(a, next, v.positions[j], v.positions[k], weight * v.values[j] * v.values[k]);
      }
    }
    weight *= decay;
  }
  for (int row = a->rows.start; contains(a->rows, row); row++) {
    add_term(a, next, row, row, CONDITION - p->shift);
  }
}

static matrix build(const problem *p, block rows) {
  matrix a = {.rows = rows, .row_starts = allocate_zeros(rows.length + 1, sizeof(int))};
  generate(p, &a, NULL);
  for (int row = 0; row < rows.length; row++) a.row_starts[row + 1] += a.row_starts[row];
  a.columns = allocate(a.row_starts[rows.length], sizeof(int));
  a.values = allocate(a.row_starts[rows.length], sizeof(double));
  int *next = allocate(rows.length, sizeof(int));
  memcpy(next, a.row_starts, rows.length * sizeof(int));
  generate(p, &a, next);
  free(next);
  return a;
}

static void multiply(const matrix *a, const double *vector, double *restrict product) {
  for (int row = 0; row < a->rows.length; row++) {
    double sum = 0;
    for (int at = a->row_starts[row]; at < a->row_starts[row + 1]; at++) {
      sum += a->values[at] * vector[a->columns[at]];
    }
    product[row] = sum;
  }
}

static double dot(const double *a, const double *b, int length) {
  double sum = 0, total;
  for (int i = 0; i < length; i++) sum += a[i] * b[i];
  MPI_Allreduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return total;
}

/* Writes this rank's part of z, where a z is close to x, by conjugate gradients. */
static void solve(const matrix *a, int order, const int *counts, const int *starts, const double *x,
                  double *z) {
  int length = a->rows.length;
  double *whole_direction = allocate(order, sizeof(double));
  double *direction = allocate(length, sizeof(double));
  double *residual = allocate(length, sizeof(double));
  double *product = allocate(length, sizeof(double));
  for (int i = 0; i < length; i++) {
    direction[i] = residual[i] = x[i];
    z[i] = 0;
  }
  double rho = dot(residual, residual, length);
  for (int iteration = 0; iteration < ITERATIONS_PER_STEP; iteration++) {
    MPI_Allgatherv(direction, length, MPI_DOUBLE, whole_direction, counts, starts, MPI_DOUBLE,
                   MPI_COMM_WORLD);
    multiply(a, whole_direction, product);
    double alpha = rho / dot(direction, product, length);
    for (int i = 0; i < length; i++) {
      z[i] += alpha * direction[i];
      residual[i] -= alpha * product[i];
    }
    double previous = rho;
    rho = dot(residual, residual, length);
    double beta = rho / previous;
    for (int i = 0; i < length; i++) direction[i] = residual[i] + beta * direction[i];
  }
  free(whole_direction);
  free(direction);
  free(residual);
  free(product);
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const problem *p = NULL;
  for (size_t i = 0; argc == 2 && i < sizeof PROBLEMS / sizeof *PROBLEMS; i++) {
    if (strcmp(argv[1], PROBLEMS[i].name) == 0) p = &PROBLEMS[i];
  }
  if (!p) fail("usage: cg S|W|A|B");

  int *counts = allocate(ranks, sizeof(int)), *starts = allocate(ranks, sizeof(int));
  for (int other = 0; other < ranks; other++) {
    block theirs = block_of(p->order, other, ranks);
    counts[other] = theirs.length;
    starts[other] = theirs.start;
  }
  matrix a = build(p, block_of(p->order, rank, ranks));
  int length = a.rows.length;
  double *x = allocate(length, sizeof(double)), *z = allocate(length, sizeof(double));
  for (int i = 0; i < length; i++) x[i] = 1;

  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime(), zeta = 0;
  for (int step = 0; step < p->steps; step++) {
    solve(&a, p->order, counts, starts, x, z);
    zeta = p->shift + 1 / dot(x, z, length);
    double norm = sqrt(dot(z, z, length));
    for (int i = 0; i < length; i++) x[i] = z[i] / norm;
  }
  double seconds = MPI_Wtime() - start;

  if (rank == 0) {
    printf("CG class %s, ranks %d, %.3f s\nzeta = %.13f\n", p->name, ranks, seconds, zeta);
  }
  return finish(rank, fabs(zeta / p->zeta - 1) <= TOLERANCE);
}
