/* The twins of GridBench.java, for twin.c. Each rank has a cube of doubles. */
#ifndef GRID_CASES_H
#define GRID_CASES_H

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int edge, side;
static double *cells;

static int edge_of(int bytes) { return (int)lround(cbrt(bytes / 8)); }

static MPI_Datatype subarray(int *sizes, int *lengths, int *starts) {
  MPI_Datatype type;
  MPI_Type_create_subarray(3, sizes, lengths, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  return type;
}

/* The halo: one dimension at a time from the last, with faces that take the filled ghosts along. */

static MPI_Comm grid;
static int dimensions[3], place[3];
static MPI_Datatype layers[3][4];
static MPI_Request transfers[3][4];

static int plan_halo(int bytes) {
  edge = edge_of(bytes);
  side = edge + 2;
  cells = malloc(sizeof *cells * side * side * side);
  int size, self;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_rank(MPI_COMM_WORLD, &self);
  dimensions[0] = dimensions[1] = dimensions[2] = 0;
  MPI_Dims_create(size, 3, dimensions);
  MPI_Cart_create(MPI_COMM_WORLD, 3, dimensions, (int[]){1, 1, 1}, 0, &grid);
  MPI_Cart_coords(grid, self, 3, place);
  for (int across = 0; across < 3; across++) {
    int layer_at[] = {0, edge + 1, edge, 1}, lower, upper;
    for (int i = 0; i < 4; i++) {
      int lengths[3], starts[3];
      for (int d = 0; d < 3; d++) {
        lengths[d] = d == across ? 1 : d > across ? side : edge;
        starts[d] = d == across ? layer_at[i] : d > across ? 0 : 1;
      }
      layers[across][i] = subarray((int[]){side, side, side}, lengths, starts);
    }
    MPI_Cart_shift(grid, across, 1, &lower, &upper);
    MPI_Recv_init(cells, 1, layers[across][0], lower, 0, grid, &transfers[across][0]);
    MPI_Recv_init(cells, 1, layers[across][1], upper, 1, grid, &transfers[across][1]);
    MPI_Send_init(cells, 1, layers[across][2], upper, 0, grid, &transfers[across][2]);
    MPI_Send_init(cells, 1, layers[across][3], lower, 1, grid, &transfers[across][3]);
  }
  return cells != NULL;
}

static void exchange_halo(void) {
  for (int across = 2; across >= 0; across--) {
    MPI_Startall(4, transfers[across]);
    MPI_Waitall(4, transfers[across], MPI_STATUSES_IGNORE);
  }
}

/* Returns what a cell holds after an exchange, or before it. */
static double cell_value(int cell, int filled) {
  double value = 0;
  for (int d = 2, rest = cell; d >= 0; d--, rest /= side) {
    int whole = dimensions[d] * edge, index = rest % side;
    if (!filled && (index == 0 || index == side - 1)) return 0;
    value = value * whole + 1 + (place[d] * edge + index - 1 + whole) % whole;
  }
  return value;
}

static int halo_is_right(void) {
  int count = side * side * side, right = 1;
  for (int cell = 0; cell < count; cell++) cells[cell] = cell_value(cell, 0);
  exchange_halo();
  for (int cell = 0; cell < count; cell++) right &= cells[cell] == cell_value(cell, 1);
  return right;
}

static void free_halo(void) {
  for (int across = 0; across < 3; across++) {
    for (int i = 0; i < 4; i++) {
      MPI_Request_free(&transfers[across][i]);
      MPI_Type_free(&layers[across][i]);
    }
  }
  MPI_Comm_free(&grid);
  free(cells);
}

/* The file: the ranks' cubes side by side along one dimension. */

static int writer;
static char file_name[64], temporary_name[64];
static MPI_Datatype part;

static int plan_write(int bytes, int along) {
  edge = edge_of(bytes);
  int size, pid = getpid(), shape[] = {edge, edge, edge}, start[] = {0, 0, 0};
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_rank(MPI_COMM_WORLD, &writer);
  shape[along] *= size;
  start[along] = writer * edge;
  part = subarray(shape, (int[]){edge, edge, edge}, start);
  MPI_Bcast(&pid, 1, MPI_INT, 0, MPI_COMM_WORLD);
  snprintf(file_name, sizeof file_name, P_tmpdir "/muster-twin-%d", pid);
  snprintf(temporary_name, sizeof temporary_name, P_tmpdir "/muster-twin-%d.tmp", pid);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  cells = malloc(sizeof *cells * edge * edge * edge);
  for (int i = 0; cells && i < edge * edge * edge; i++) cells[i] = (writer + 1.0) * (i + 1.0);
  return cells != NULL;
}

static MPI_File open_part(const char *name, int mode) {
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 0, MPI_DOUBLE, part, "native", MPI_INFO_NULL);
  return file;
}

static void write_to(const char *name, int synced) {
  MPI_File file = open_part(name, MPI_MODE_CREATE | MPI_MODE_WRONLY);
  MPI_File_write_all(file, cells, edge * edge * edge, MPI_DOUBLE, MPI_STATUS_IGNORE);
  if (synced) MPI_File_sync(file);
  MPI_File_close(&file);
}

/* What SharedFiles.write promises: the file is on the disk, and appears whole or not at all. */
static void write_and_replace(void) {
  write_to(temporary_name, 1);
  MPI_Barrier(MPI_COMM_WORLD);
  if (writer == 0 && rename(temporary_name, file_name) != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  MPI_Barrier(MPI_COMM_WORLD);
}

/* The least that MPI-IO can do: over the old file, and perhaps only into the page cache. */
static void write_in_place(void) { write_to(file_name, 0); }

static int file_is_right(void) {
  int count = edge * edge * edge, right = 1;
  for (int i = 0; i < count; i++) cells[i] = 0;
  MPI_File file = open_part(file_name, MPI_MODE_RDONLY);
  MPI_File_read_all(file, cells, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  for (int i = 0; i < count; i++) right &= cells[i] == (writer + 1.0) * (i + 1.0);
  return right;
}

static void free_write(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (writer == 0) unlink(file_name);
  MPI_Type_free(&part);
  free(cells);
}

#endif
