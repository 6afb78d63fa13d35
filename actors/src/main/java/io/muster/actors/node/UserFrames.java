package io.muster.actors.node;

import io.muster.Resilient;
import io.muster.SharedFiles;
import io.muster.runtime.run.Whereabouts;
import java.util.List;

/** Finds where a rank's own code stands in a thread's stack. */
public final class UserFrames {
  private static final List<String> NOT_USER_CODE =
      List.of(
          "io.muster.runtime.",
          "io.muster.actors.",
          "java.",
          "jdk.",
          "sun.",
          "scala.",
          "org.apache.pekko.",
          "io.muster.mpi.",
          "io.muster.testkit.");

  /**
   * Window calls that are made of locks or flushes. A report names the call that the user made, and
   * not the part in which it waits.
   */
  private static final List<String> COMPOUND_WINDOW_CALLS = List.of("lockAll", "fence", "close");

  private UserFrames() {}

  /** Returns a thread's innermost line of user code, or an empty string. */
  public static String innermost(Thread thread) {
    return whereIs(thread).line();
  }

  public static Whereabouts whereIs(Thread thread) {
    return whereIs(thread.getStackTrace());
  }

  /** Returns the innermost line of user code, and the call into Muster that it has made. */
  public static Whereabouts callSite(StackTraceElement[] stack) {
    Whereabouts where = whereIs(stack);
    return where.call().isEmpty() ? new Whereabouts(where.line(), calledMethod(stack)) : where;
  }

  /** Returns the innermost line of user code, or an empty string if that line has called Muster. */
  public static String computingAt(StackTraceElement[] stack) {
    return calledMethod(stack).isEmpty() ? whereIs(stack).line() : "";
  }

  /** Returns the method of Muster that the innermost user code is in, or an empty string. */
  private static String calledMethod(StackTraceElement[] stack) {
    String method = "";
    for (int i = 0; i < stack.length && !isUserCode(stack[i].getClassName()); i++) {
      if (stack[i].getClassName().startsWith("io.muster.") || isMpi(stack[i].getClassName())) {
        method = stack[i].getMethodName();
      }
    }
    return method;
  }

  private static Whereabouts whereIs(StackTraceElement[] stack) {
    String call = "";
    // An MPI call is appended to the user's line, so that the report still shows Muster's own call
    // with its source, tag and length.
    String mpiCall = "";
    for (StackTraceElement frame : stack) {
      String type = frame.getClassName();
      String method = frame.getMethodName();
      if (isUserCode(type)) {
        return new Whereabouts(
            new StackTraceElement(type, method, frame.getFileName(), frame.getLineNumber())
                + mpiCall,
            call);
      } else if (isMpi(type)) {
        mpiCall = ", in " + type.substring("mpi.".length()) + "." + method;
      } else if (type.equals(Resilient.class.getName())
          || type.equals(SharedFiles.class.getName())) {
        call = type.substring(type.lastIndexOf('.') + 1) + "." + method;
      } else if (type.startsWith("io.muster.runtime.resilient.")) {
        // No frame of Resilient is on the stack if the loop came from its builder, or on a
        // checkpoint's own thread.
        call = "Resilient.run";
      } else if (type.startsWith("io.muster.runtime.facade.WindowFacade")
          && COMPOUND_WINDOW_CALLS.contains(method)) {
        call = method + "()";
      }
    }
    return new Whereabouts("", call);
  }

  /**
   * The package {@code io.muster} is not the user's either: it has code, such as {@code Resilient}.
   */
  private static boolean isUserCode(String type) {
    // A profile asks this of many frames in code that is still cold, where a stream is slow.
    for (String prefix : NOT_USER_CODE) {
      if (type.startsWith(prefix)) {
        return false;
      }
    }
    return !isIn("io.muster.", type) && !isMpi(type);
  }

  /** Recognizes a class of the package that programs written for MPI call. */
  private static boolean isMpi(String type) {
    return isIn("mpi.", type);
  }

  private static boolean isIn(String packagePrefix, String type) {
    return type.startsWith(packagePrefix) && type.indexOf('.', packagePrefix.length()) < 0;
  }
}
