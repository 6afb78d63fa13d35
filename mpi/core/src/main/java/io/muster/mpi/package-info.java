/**
 * Lets a program that was written for MPI use Muster's own API too. Its only class is {@link
 * io.muster.mpi.Bridge}, which any thread of the program may call.
 */
package io.muster.mpi;
