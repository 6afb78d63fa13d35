/**
 * The classes of Open MPI 5's Java bindings, on Muster. A program that was written or compiled for
 * those bindings runs with {@code muster run --mpi openmpi}. Each call means what the MPI standard
 * says of the function of that name, so these pages only add what is particular to Muster.
 *
 * <p>A buffer argument is a primitive array or a {@code java.nio} buffer, direct or not. A buffer
 * counts from index 0 to its capacity, whatever its position is; {@link mpi.MPI#slice} gives one
 * that starts later.
 *
 * <p>An error ends the job, unless the handler of its communicator, window or file is {@link
 * mpi.MPI#ERRORS_RETURN}. Calls that have none of these use the handler of {@link
 * mpi.MPI#COMM_WORLD}.
 *
 * <p>Read {@link mpi.MPI} first, then {@link mpi.Comm} for messages and collectives. Each method
 * translates its arguments and calls {@code io.muster.mpi.core}, on the program's thread that made
 * the call.
 */
package mpi;
