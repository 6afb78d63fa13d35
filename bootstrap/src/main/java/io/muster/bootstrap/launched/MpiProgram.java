package io.muster.bootstrap.launched;

import io.muster.bootstrap.control.ToJvm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What the launcher and a rank's JVM know of programs that were written for MPI. */
public final class MpiProgram {
  public static final String DIALECT_PROPERTY = "io.muster.mpi.dialect";
  public static final String MPJ = "mpj";

  /** Where MPJ Express names its device, in the third argument. */
  public static final String DEVICE = "muster";

  public static final String NEEDS_OPTION =
      "this program uses the package mpi; run it with --mpi mpj if it was written for MPJ Express,"
          + " or with --mpi openmpi if for Open MPI's Java bindings";

  public static final String NEEDS_OWN_JVM =
      "a program written for MPI keeps its rank in static fields, such as MPI.COMM_WORLD, so each"
          + " rank needs a JVM of its own; leave out --ranks-per-jvm";

  private static final int MAX_CAUSES = 16;

  private MpiProgram() {}

  /** Like MPJ Express's launcher, puts the rank, the number of ranks and a device first. */
  static List<String> arguments(ToJvm.Startup startup) {
    if (!MPJ.equals(System.getProperty(DIALECT_PROPERTY))) {
      return startup.arguments();
    }
    int rank = startup.rankIds().isEmpty() ? -1 : startup.rankIds().get(0);
    List<String> arguments = new ArrayList<>(startup.arguments());
    arguments.addAll(0, List.of(String.valueOf(rank), String.valueOf(startup.jvms()), DEVICE));
    return arguments;
  }

  /**
   * Tells whether a program failed because it found no package {@code mpi}, or the original one.
   */
  static boolean lacksDialect(Throwable thrown) {
    if (ClassLoader.getSystemResource("io/muster/mpi/Bridge.class") != null) {
      return false;
    }
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
      if ((cause instanceof NoClassDefFoundError
              && String.valueOf(cause.getMessage()).matches("L?mpi/[^/]+"))
          || Arrays.stream(cause.getStackTrace())
              .anyMatch(frame -> frame.getClassName().equals("mpi.MPI"))) {
        return true;
      }
    }
    return false;
  }
}
