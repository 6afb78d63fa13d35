/**
 * The superclasses that MPJ Express gives to {@code mpi.Status} and {@code mpi.MPIException}. They
 * exist because compiled programs refer to them. Read {@link mpjdev.Status} first. The classes only
 * hold data, for whichever thread made the MPI call.
 */
package mpjdev;
