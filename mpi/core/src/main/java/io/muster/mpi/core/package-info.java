/**
 * What MPI's calls do, written once for both dialects of the package {@code mpi}. A dialect
 * supplies the names, the constants and the exceptions. This package is internal, and programs must
 * not use it.
 *
 * <p>Read {@link Session} first, which is a rank's state between {@code Init} and {@code Finalize}.
 * Then read {@link Context} and {@link Data}, which nearly every call takes. The classes avoid
 * MPI's names, because the dialects use those: a communicator is a {@link Context}, a group is
 * {@link Members}, a datatype is a {@link TypeMap}, an op is a {@link Reducer}, a request is a
 * {@link Transfer}, a status is a {@link Receipt}, and a window is a {@link OneSided}.
 *
 * <p>This package starts no thread, and nearly all of its code runs on the program's thread that
 * makes the call. Muster's workers run the tasks of {@link Meetings} and {@link Ports}, fetch the
 * objects of a nonblocking receive, and finish a request that was freed. When a nonblocking receive
 * needs a copy or a conversion, whichever thread moves its message does that.
 */
package io.muster.mpi.core;
