package io.muster.mpi.core;

/**
 * The base class of each dialect's {@code Comm}. It lets {@code Bridge} find the context without
 * knowing the dialect.
 */
public abstract class ContextHandle {
  protected ContextHandle() {}

  /** Returns the communicator's context, or throws if it is null or freed. */
  protected abstract Context context();

  public static Context contextOf(ContextHandle handle) {
    return handle.context();
  }
}
