/*
 * The C twin of `muster bench --only repair --kills 1`, or of `--only shrink`, for Open MPI's ULFM
 * on one host. Rank 0 kills the last rank, and times until it leaves the first barrier on the new
 * communicator. Recovery.java is the other side.
 *
 *   mpirun --with-ft ulfm -n 4 recovery repair|shrink
 */
#include <mpi.h>

#include <mpi-ext.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void require(int holds, const char *what) {
  if (!holds) {
    fprintf(stderr, "recovery: %s failed\n", what);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

static double now_micros(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

/* Puts the newcomer last, which is the victim's place. */
static MPI_Comm merge(MPI_Comm both_sides, int is_newcomer) {
  MPI_Comm merged;
  require(MPI_Intercomm_merge(both_sides, is_newcomer, &merged) == MPI_SUCCESS, "merge");
  MPI_Comm_set_errhandler(merged, MPI_ERRORS_RETURN);
  return merged;
}

/* Repairs with a new process of `program`, or only shrinks if that is null. */
static MPI_Comm survive(MPI_Comm group, const char *program) {
  int rank, ranks, pid = getpid();
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &ranks);
  int victim = ranks - 1;
  require(MPI_Barrier(group) == MPI_SUCCESS, "the barrier before the kill");
  require(MPI_Bcast(&pid, 1, MPI_INT, victim, group) == MPI_SUCCESS, "broadcast");

  double start = 0;
  if (rank == 0) {
    usleep(50000);
    start = now_micros();
    require(kill(pid, SIGKILL) == 0, "kill");
  } else if (rank == victim) {
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, group, MPI_STATUS_IGNORE);
    require(0, "waiting to be killed");
  }
  require(MPI_Barrier(group) != MPI_SUCCESS, "noticing the death");
  MPIX_Comm_revoke(group);
  MPI_Comm next;
  require(MPIX_Comm_shrink(group, &next) == MPI_SUCCESS, "shrink");
  if (program) {
    MPI_Comm both_sides;
    require(MPI_Comm_spawn(program, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, next, &both_sides,
                           MPI_ERRCODES_IGNORE) == MPI_SUCCESS,
            "spawn");
    next = merge(both_sides, 0);
  }
  require(MPI_Barrier(next) == MPI_SUCCESS, "the first barrier");

  if (rank == 0) {
    double micros = now_micros() - start;
    puts("benchmark,bytes,ranks,median_us,p99_us,allocated_bytes,samples,batch");
    printf("%s,0,%d,%.4f,%.4f,,1,1\n", program ? "repair" : "shrink", ranks, micros, micros);
    fflush(stdout);
  }
  return next;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm parent, group;
  MPI_Comm_get_parent(&parent);
  if (parent == MPI_COMM_NULL) {
    int repair = argc == 2 && strcmp(argv[1], "repair") == 0;
    require(repair || (argc == 2 && strcmp(argv[1], "shrink") == 0), "reading repair or shrink");
    group = survive(MPI_COMM_WORLD, repair ? argv[0] : NULL);
  } else {
    group = merge(parent, 1);
    require(MPI_Barrier(group) == MPI_SUCCESS, "the first barrier");
  }
  /* After a spawn, MPI_Finalize tries to reach the dead rank, and crashes or hangs. */
  MPI_Barrier(group);
  _exit(0);
}
