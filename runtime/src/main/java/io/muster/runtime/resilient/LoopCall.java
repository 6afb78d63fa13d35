package io.muster.runtime.resilient;

import io.muster.runtime.checkpoint.Captures;
import io.muster.runtime.facade.UserCodeRunner;
import java.lang.StackWalker.StackFrame;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a program has called a loop: on one rank, or merged over all ranks. Ranks may reach one loop
 * by different ways, so the merged call lists them all.
 *
 * @param name what the program calls the loop, or empty
 * @param places the lines that call it
 * @param stacks a hash of the program's whole stack at each call
 * @param captures those that the ranks have in common
 */
record LoopCall(
    String name, List<String> places, List<Long> stacks, long maxSteps, Captures captures) {
  private static final String AT_BYTECODE = " at bytecode ";

  /** Returns this thread's frames from the program's innermost to its outermost. */
  static List<StackFrame> frames() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            all ->
                all.dropWhile(frame -> isMusters(frame.getClassName()) || isTheJdks(frame))
                    .takeWhile(
                        frame -> !frame.getClassName().equals(UserCodeRunner.class.getName()))
                    .filter(frame -> !isMusters(frame.getClassName()))
                    .toList());
  }

  static boolean isTheJdks(StackFrame frame) {
    return frame.getDeclaringClass().getClassLoader() == null;
  }

  static boolean isMusters(String className) {
    return className.startsWith("io.muster.runtime.")
        || className.startsWith("io.muster.actors.")
        || className.startsWith("io.muster.Resilient");
  }

  static LoopCall of(String name, List<StackFrame> frames, long maxSteps, Captures captures) {
    StackFrame caller = frames.get(0);
    String place =
        caller.getClassName()
            + "."
            + caller.getMethodName()
            + ":"
            + caller.getLineNumber()
            + AT_BYTECODE
            + caller.getByteCodeIndex();
    // The hash leaves out line numbers and the numbers of lambdas, which unrelated edits change.
    String stack =
        frames.stream()
            .filter(frame -> !isTheJdks(frame))
            .map(
                frame ->
                    frame.getClassName()
                        + "."
                        + withoutLambdaNumber(frame.getMethodName())
                        + "@"
                        + frame.getByteCodeIndex())
            .collect(Collectors.joining(" "));
    return new LoopCall(name, List.of(place), List.of(CaptureScan.hash(stack)), maxSteps, captures);
  }

  private static String withoutLambdaNumber(String method) {
    return method.startsWith("lambda$") ? method.substring(0, method.lastIndexOf('$')) : method;
  }

  LoopCall merge(LoopCall other) {
    return equals(other)
        ? this
        : new LoopCall(
            name,
            union(places, other.places),
            union(stacks, other.stacks),
            maxSteps,
            captures.sharedWith(other.captures));
  }

  private static <T> List<T> union(List<T> one, List<T> other) {
    return one.containsAll(other)
        ? one
        : Stream.concat(one.stream(), other.stream()).distinct().toList();
  }

  boolean sharesStackWith(LoopCall other) {
    return maxSteps == other.maxSteps && !Collections.disjoint(stacks, other.stacks);
  }

  boolean sharesPlaceWith(LoopCall other) {
    return maxSteps == other.maxSteps && !Collections.disjoint(places, other.places);
  }

  /** Returns the line that calls it, for the user. */
  String place() {
    return places.get(0).substring(0, places.get(0).lastIndexOf(AT_BYTECODE));
  }

  @Override
  public String toString() {
    return (name.isEmpty() ? "" : "'" + name + "' ") + "at " + place();
  }
}
