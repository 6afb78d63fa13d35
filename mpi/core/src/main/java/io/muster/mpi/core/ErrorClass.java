package io.muster.mpi.core;

/** The error classes of the MPI standard. Each dialect has its own numbers for them. */
public enum ErrorClass {
  BUFFER,
  COUNT,
  TYPE,
  TAG,
  COMM,
  RANK,
  REQUEST,
  ROOT,
  GROUP,
  OP,
  TOPOLOGY,
  DIMS,
  ARG,
  TRUNCATE,
  OTHER,
  INTERN,
  KEYVAL,
  INFO,
  INFO_KEY,
  INFO_VALUE,
  INFO_NOKEY,
  WIN,
  SIZE,
  DISP,
  LOCKTYPE,
  ASSERT,
  RMA_SYNC,
  RMA_RANGE,
  RMA_ATTACH,
  RMA_FLAVOR,
  FILE,
  AMODE,
  ACCESS,
  NO_SUCH_FILE,
  FILE_EXISTS,
  IO,
  BAD_FILE,
  READ_ONLY,
  PORT,
  NAME,
  SERVICE,
  UNSUPPORTED_OPERATION;

  /** Returns an error of this class, with a message as {@link String#format} makes it. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of users.
  public MpiError error(String format, Object... arguments) {
    return new MpiError(this, format.formatted(arguments), null);
  }
}
