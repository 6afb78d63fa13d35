/**
 * The API of MPJ Express 0.44, on Muster. Programs compiled against MPJ Express run on it as they
 * are, with {@code muster run --mpi mpj}.
 *
 * <p>A buffer is an array of the datatype's base type, and an offset counts that array's elements.
 * Calls mean what the MPI standard says. They throw {@link mpi.MPIException}, except that {@link
 * io.muster.RankFailedException} and {@link io.muster.RevokedException} stay as they are, so that
 * {@link io.muster.Resilient} can recover from them.
 *
 * <p>Read {@link mpi.MPI} first, then {@link mpi.Comm} for messages and {@link mpi.Intracomm} for
 * collectives. Each method translates its arguments and calls {@code io.muster.mpi.core}, on the
 * program's thread that made the call.
 */
package mpi;
