package io.muster.actors.node;

import java.util.Arrays;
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
          "io.muster.testkit.");

  private UserFrames() {}

  /** Returns a thread's innermost line of user code, or an empty string. */
  public static String innermost(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .filter(frame -> isUserCode(frame.getClassName()))
        .findFirst()
        .map(
            frame ->
                new StackTraceElement(
                        frame.getClassName(),
                        frame.getMethodName(),
                        frame.getFileName(),
                        frame.getLineNumber())
                    .toString())
        .orElse("");
  }

  /** The public package has code too, such as {@code Resilient}. */
  private static boolean isUserCode(String type) {
    return NOT_USER_CODE.stream().noneMatch(type::startsWith)
        && !type.matches("io\\.muster\\.[^.]+");
  }
}
