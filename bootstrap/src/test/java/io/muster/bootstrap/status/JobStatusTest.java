package io.muster.bootstrap.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.control.JvmReport.Stack;
import io.muster.runtime.resilient.LoopProgress;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JobStatusTest {
  @Test
  void aLoopIsShownAsItsSlowestRankSeesItAndLikeStacksAreShownOnce() {
    List<String> inStep = List.of("App.step(App.java:7)", "App.main(App.java:3)");
    JobStatus status =
        new JobStatus(
            List.of(),
            List.of(),
            List.of(new JobStatus.RunningJvm(0, "a", List.of(0, 1), 77, 5 << 20, 64 << 20)),
            List.of(
                new LoopProgress.Report(0, 2, "solve", 41, 100, 41, 3000, 30, 1500, 20),
                new LoopProgress.Report(1, 2, "solve", 40, 100, 40, 3000, 30, 1500, 20)),
            Stacks.merge(
                List.of(
                    new Stack(List.of(), "pool\n", 1, List.of("App.help(App.java:9)")),
                    new Stack(List.of(1), "one", 1, inStep),
                    new Stack(List.of(0), "zero", 1, inStep))));

    assertThat(status.text())
        .isEqualTo(
            """
            loop 2 (solve) of ranks 0-1: step 40 of 100, 13.3 steps/s, last checkpoint at step 30, 1 s ago, step 20 on disk

            JVM 0 on a (ranks 0-1): pid 77, heap 5 of 64 MiB

            ranks 0-1, 2 threads like "zero":
                at App.step(App.java:7)
                at App.main(App.java:3)

            thread "pool?":
                at App.help(App.java:9)\
            """);
  }

  @Test
  void ofManyJvmsTheFullestAndTheSilentAreShown() {
    List<JobStatus.RunningJvm> jvms =
        IntStream.range(0, 100)
            .mapToObj(
                i ->
                    new JobStatus.RunningJvm(
                        i,
                        "a",
                        List.of(i),
                        1000 + i,
                        i == 3 ? JobStatus.UNKNOWN : i,
                        i == 3 ? JobStatus.UNKNOWN : 100))
            .toList();

    assertThat(new JobStatus(List.of(), List.of(), jvms, List.of(), List.of()).text())
        .startsWith("JVM 3 on a (rank 3): pid 1003\nJVM 85 on a")
        .contains("and 84 JVMs");
  }

  @Test
  void stacksBeyondWhatAMessageCarriesAreLeftOutAndCounted() {
    List<Stack> deep =
        IntStream.range(0, 100)
            .mapToObj(
                i -> new Stack(List.of(i), "t", 1, Collections.nCopies(1000, "x".repeat(100) + i)))
            .toList();

    List<Stack> merged = Stacks.merge(deep);

    assertThat(merged.stream().mapToLong(Stack::bytes).sum()).isLessThan(9 << 20);
    assertThat(merged.get(merged.size() - 1).frames())
        .containsExactly("(this stack and " + (100 - merged.size()) + " more are left out)");
  }
}
