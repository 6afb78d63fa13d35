package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.bootstrap.Muster;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class InputOutputTest {
  private static final int LINES = 100;

  static final class Stutter {
    public static void main(String[] args) {
      Muster.run(
          rank -> {
            Communicator world = rank.world();
            for (int line = 0; line < LINES; line++) {
              System.out.print(rank.id() + ":");
              System.out.flush();
              world.barrier();
              System.out.println(String.valueOf(rank.id()).repeat(line * 100));
            }
            System.err.print("unfinished " + rank.id());
          });
    }
  }

  @Test
  void linesStayWholeAndTaggedWhereverTheRanksAre() {
    Launch launch =
        Launch.run(Stutter.class, "-n", "5", "--ranks-per-jvm", "2", "--tag-output").finish(0);

    List<String> errors = new ArrayList<>();
    for (int rank = 0; rank < 5; rank++) {
      String tag = "[" + rank + "] ";
      List<String> expected = new ArrayList<>();
      for (int line = 0; line < LINES; line++) {
        expected.add(tag + rank + ":" + String.valueOf(rank).repeat(line * 100));
      }
      assertThat(launch.stdout().lines().filter(line -> line.startsWith(tag))).isEqualTo(expected);
      errors.add(tag + "unfinished " + rank);
    }
    assertThat(launch.stdout().lines()).hasSize(5 * LINES);
    assertThat(launch.stderr().lines()).containsExactlyInAnyOrderElementsOf(errors);
  }

  static final class Listener {
    public static void main(String[] args) {
      Muster.run(
          rank -> System.out.println(rank.id() + " " + Programs.readLine() + " " + List.of(args)));
    }
  }

  @Test
  void inputGoesToRankZeroAndArgumentsToAllAsTyped() {
    String[] args = {"two words", "$(date)", "'\"", "@file", "-n", "", "*"};
    try (Launch launch = Launch.run(Listener.class, "-n", "2").args(args).start()) {
      launch.type("a line");
      launch.assertExit(0);

      assertThat(launch.stdout().lines())
          .containsExactlyInAnyOrder("0 a line " + List.of(args), "1 null " + List.of(args));
      assertThat(launch.stderr()).as("with a logging binding on the class path").isEmpty();
    }
  }

  static final class Introspect {
    public static void main(String[] args) {
      Muster.run(
          rank -> {
            long heaps = rank.world().allReduce(Runtime.getRuntime().maxMemory(), Op.SUM);
            GarbageCollectorMXBean collector =
                ManagementFactory.getGarbageCollectorMXBeans().get(0);
            System.out.println((heaps >> 20) + " " + collector.getName());
          });
    }
  }

  @Test
  void aUsersFlagsOverrideTheHeapAndTheCollector() {
    Launch launch = Launch.run(Introspect.class, "-J-Xmx128m", "-J-XX:+UseG1GC").finish(0);

    assertThat(launch.stdout()).startsWith("128 G1");
  }

  static final class Chatterbox {
    public static void main(String[] args) {
      Muster.run(
          rank -> {
            while (true) {
              System.out.println("more");
            }
          });
    }
  }

  @Test
  void theJobEndsWhenNobodyReadsItsOutputAnyMore() {
    List<String> head = List.of("sh", "-c", "\"$@\" | head -n 1", "sh");

    assertThat(Launch.run(Chatterbox.class).under(head).finish(0).stdout()).isEqualTo("more\n");
  }

  static final class Configured {
    public static void main(String[] args) {
      // The JVMs differ in a setting that they must share, unless something overrides it.
      String own = Integer.getInteger("io.muster.jvm") == 0 ? "1KiB" : "2KiB";
      Muster.builder().set("muster.frame-bytes", own).run(rank -> rank.world().barrier());
    }
  }

  @Test
  void theProgramOverridesASystemPropertyAndTheCommandLineOverridesBoth() {
    Launch apart = Launch.run(Configured.class, "-n", "2", "-J-Dmuster.frame-bytes=4KiB").finish(1);
    assertThat(apart.stderr()).contains("differ in muster.frame-bytes", "1024", "2048");

    Launch.run(Configured.class, "-n", "2", "--set", "muster.frame-bytes=4KiB").finish(0);
  }

  static final class Usage {
    public static void main(String[] args) {
      System.out.println(
          System.getenv("GIVEN")
              + " "
              + ManagementFactory.getGarbageCollectorMXBeans().get(0).getName());
    }
  }

  @Test
  void jvmsThatEndBeforeMusterSucceedWithTheirVariablesAndLeaveTheInputUnread() {
    List<String> shell = List.of("sh", "-c", "echo unread | { \"$@\" && cat; }", "sh");

    Launch launch =
        Launch.run(
                Usage.class,
                "-n",
                "2",
                "-x",
                "GIVEN=a=b c",
                "-x",
                "JAVA_TOOL_OPTIONS=-XX:+UseParallelGC")
            .under(shell)
            .finish(0);

    assertThat(launch.stdout()).matches("(a=b c PS \\w+\n){2}unread\n");
  }
}
