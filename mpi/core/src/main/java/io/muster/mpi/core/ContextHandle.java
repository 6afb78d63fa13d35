package io.muster.mpi.core;

/** The base of each dialect's {@code Comm}, through which {@code Bridge} reaches its context. */
public abstract class ContextHandle {
  protected ContextHandle() {}

  /** Returns the communicator's context, or throws if it is null or freed. */
  protected abstract Context context();

  public static Context contextOf(ContextHandle handle) {
    return handle.context();
  }
}
