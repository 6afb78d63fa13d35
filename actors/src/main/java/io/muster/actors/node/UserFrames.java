package io.muster.actors.node;

import io.muster.Resilient;
import io.muster.SharedFiles;
import io.muster.runtime.run.Whereabouts;
import java.util.List;

/** Finds where a rank's own code stands in a thread's stack. */
public final class UserFrames {
  private static final List<String> NOT_USER_CODE =
      List.of(
          "java.",
          "jdk.",
          "sun.",
          "scala.",
          "org.apache.pekko.",
          "io.muster.runtime.",
          "io.muster.actors.",
          "io.muster.mpi.",
          "io.muster.testkit.");

  /** Each waits in the locks or the flushes that it is made of. */
  private static final List<String> COMPOUND_WINDOW_CALLS = List.of("lockAll", "fence", "close");

  private UserFrames() {}

  /** Returns a thread's innermost line of user code, or an empty string. */
  public static String innermost(Thread thread) {
    return whereIs(thread).line();
  }

  public static Whereabouts whereIs(Thread thread) {
    String call = "";
    for (StackTraceElement frame : thread.getStackTrace()) {
      String type = frame.getClassName();
      String method = frame.getMethodName();
      if (isUserCode(type)) {
        return new Whereabouts(
            new StackTraceElement(type, method, frame.getFileName(), frame.getLineNumber())
                .toString(),
            call);
      } else if (isMpi(type)) {
        call = type.substring("mpi.".length()) + "." + method;
      } else if (type.equals(Resilient.class.getName())
          || type.equals(SharedFiles.class.getName())) {
        call = type.substring(type.lastIndexOf('.') + 1) + "." + method;
      } else if (type.startsWith("io.muster.runtime.resilient.")) {
        // A loop that is described first, or a checkpoint's own thread.
        call = "Resilient.run";
      } else if (type.startsWith("io.muster.runtime.facade.WindowFacade")
          && COMPOUND_WINDOW_CALLS.contains(method)) {
        call = method + "()";
      }
    }
    return new Whereabouts("", call);
  }

  /** The public package has code too, such as {@code Resilient}. */
  private static boolean isUserCode(String type) {
    return NOT_USER_CODE.stream().noneMatch(type::startsWith)
        && !type.matches("io\\.muster\\.[^.]+")
        && !isMpi(type);
  }

  /** Tells a class of the package that programs written for MPI call. */
  private static boolean isMpi(String type) {
    return type.matches("mpi\\.[^.]+");
  }
}
