package mpi;

/** The function of a user's {@link Op}. */
public abstract class User_function {
  public User_function() {}

  /**
   * Replaces each of {@code count} items of {@code inOut} with the item of {@code in} combined with
   * it. {@code in} comes from the lower ranks.
   */
  public abstract void Call(
      Object in, int inOffset, Object inOut, int inOutOffset, int count, Datatype datatype)
      throws MPIException;
}
