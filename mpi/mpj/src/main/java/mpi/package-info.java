/**
 * The API of MPJ Express 0.44, on Muster. Programs compiled against MPJ Express run on it as they
 * are, with {@code muster run --mpi mpj}.
 *
 * <p>A buffer is an array of the datatype's base type, and an offset counts that array's elements.
 * Calls mean what the MPI standard says. They throw {@link mpi.MPIException}, except that {@link
 * io.muster.RankFailedException} and {@link io.muster.RevokedException} stay as they are, so that
 * {@link io.muster.Resilient} can recover from them.
 */
package mpi;
