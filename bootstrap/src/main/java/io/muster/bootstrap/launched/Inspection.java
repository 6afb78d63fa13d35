package io.muster.bootstrap.launched;

import io.muster.actors.node.UserFrames;
import io.muster.actors.threads.UserThread;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.JvmReport;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.status.Stacks;
import io.muster.runtime.resilient.LoopProgress;
import io.muster.runtime.run.RankRun;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Looks at this JVM for {@code muster status}. It takes no lock of the runtime's. */
final class Inspection {
  private static final int MAX_FRAMES = 1024;

  private Inspection() {}

  static FromJvm.Inspected answer(ToJvm.Query query) {
    Runtime runtime = Runtime.getRuntime();
    return new FromJvm.Inspected(
        query.id(),
        new JvmReport(
            runtime.totalMemory() - runtime.freeMemory(),
            runtime.maxMemory(),
            LoopProgress.running(System.nanoTime()),
            query.stacks() ? stacks() : List.of()));
  }

  /** Takes the threads that run for a rank, and any others that are in the program's code. */
  private static List<JvmReport.Stack> stacks() {
    List<JvmReport.Stack> stacks = new ArrayList<>();
    Thread.getAllStackTraces()
        .forEach(
            (thread, frames) -> {
              List<Integer> ranks =
                  thread instanceof UserThread user && user.scope() instanceof RankRun rank
                      ? List.of(rank.id())
                      : List.of();
              if (frames.length > 0 && (!ranks.isEmpty() || isThePrograms(thread))) {
                stacks.add(
                    new JvmReport.Stack(
                        ranks,
                        thread.getName(),
                        1,
                        Arrays.stream(frames)
                            .limit(MAX_FRAMES)
                            .map(Inspection::describe)
                            .toList()));
              }
            });
    return Stacks.merge(stacks);
  }

  private static boolean isThePrograms(Thread thread) {
    return !thread.getName().startsWith("muster-") && !UserFrames.innermost(thread).isEmpty();
  }

  /** Leaves out the module's version and a lambda's address, in which like stacks would differ. */
  private static String describe(StackTraceElement frame) {
    String type = frame.getClassName().replaceFirst("\\$\\$Lambda.*", "\\$\\$Lambda");
    return new StackTraceElement(
            type, frame.getMethodName(), frame.getFileName(), frame.getLineNumber())
        .toString();
  }
}
