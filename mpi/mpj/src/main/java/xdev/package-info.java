/**
 * Holds only {@link xdev.XDevException}, the root of MPJ Express's exceptions, because compiled
 * programs refer to it. It is thrown on the thread that made the MPI call. MPJ Express's devices,
 * which fill this package there, are left out.
 */
package xdev;
