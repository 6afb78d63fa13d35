package io.muster.actors.node;

import java.util.Arrays;
import java.util.List;

/** Finds where a rank's own code stands in a thread's stack. */
final class UserFrames {
  private static final List<String> NOT_USER_CODE =
      List.of(
          "java.",
          "jdk.",
          "sun.",
          "scala.",
          "org.apache.pekko.",
          "io.muster.runtime.",
          "io.muster.actors.",
          "io.muster.Resilient",
          "io.muster.SharedFiles");

  private UserFrames() {}

  static String innermost(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .filter(frame -> NOT_USER_CODE.stream().noneMatch(frame.getClassName()::startsWith))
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
}
