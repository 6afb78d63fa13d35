package io.muster.bootstrap.status;

import io.muster.bootstrap.control.JvmReport.Stack;
import io.muster.runtime.status.StatusTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Merges the stacks of threads that are at the same place, so that many ranks fit a screen. */
public final class Stacks {
  /** Half of what a control message may carry. */
  private static final long MAX_BYTES = 8 << 20;

  private Stacks() {}

  /**
   * Returns one stack for each place, with the ranks' stacks first. Stacks past {@link #MAX_BYTES}
   * are left out.
   */
  public static List<Stack> merge(List<Stack> stacks) {
    Map<List<String>, Stack> byFrames = new LinkedHashMap<>();
    stacks.stream()
        .sorted(
            Comparator.comparing(
                stack -> stack.ranks().isEmpty() ? Integer.MAX_VALUE : stack.ranks().get(0)))
        .forEach(stack -> byFrames.merge(stack.frames(), stack, Stacks::both));
    List<Stack> merged = new ArrayList<>();
    long bytes = 0;
    for (Stack stack : byFrames.values()) {
      bytes += stack.bytes();
      if (bytes > MAX_BYTES) {
        merged.add(
            new Stack(
                stack.ranks(),
                stack.thread(),
                stack.threads(),
                List.of(
                    "(this stack and "
                        + (byFrames.size() - merged.size() - 1)
                        + " more are left out)")));
        break;
      }
      merged.add(stack);
    }
    return merged;
  }

  private static Stack both(Stack one, Stack other) {
    List<Integer> ranks =
        Stream.concat(one.ranks().stream(), other.ranks().stream()).distinct().toList();
    return new Stack(ranks, one.thread(), one.threads() + other.threads(), one.frames());
  }

  static String text(Stack stack) {
    String threads =
        stack.threads() == 1
            ? "thread \"" + stack.thread() + "\""
            : stack.threads() + " threads like \"" + stack.thread() + "\"";
    String owner = stack.ranks().isEmpty() ? "" : StatusTable.ranks(stack.ranks()) + ", ";
    return owner
        + JobStatus.printable(threads)
        + ":\n    at "
        + String.join("\n    at ", stack.frames());
  }

  static JsonWriter json(Stack stack) {
    return new JsonWriter()
        .raw("ranks", JsonWriter.array(stack.ranks(), id -> id))
        .text("thread", stack.thread())
        .number("threads", stack.threads())
        .raw("frames", JsonWriter.array(stack.frames(), JsonWriter::quote));
  }
}
