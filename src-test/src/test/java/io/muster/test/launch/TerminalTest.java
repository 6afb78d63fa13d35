package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.bootstrap.Muster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("hosts")
class TerminalTest {
  @TempDir Path folder;

  /** A terminal takes lines of only 4 KiB, which a class path can exceed. */
  private String script(Launch.Builder command) throws IOException {
    return "sh " + Files.writeString(folder.resolve("job"), "exec " + command.line());
  }

  static final class Prompt {
    public static void main(String[] args) {
      Muster.run(
          rank -> {
            Communicator world = rank.world();
            if (rank.id() == 0) {
              System.out.print("size? ");
              System.out.flush();
            }
            String size = world.broadcastObject(rank.id() == 0 ? Programs.readLine() : "", 0);
            if (rank.id() == 1) {
              System.out.println("size is " + size);
            }
            world.barrier();
            if (rank.id() == 0) {
              Programs.readLine();
              System.out.print("\r50%");
              System.out.flush();
              Programs.readLine();
            }
          });
    }
  }

  @ParameterizedTest
  @CsvSource({"--ranks-per-jvm=1, ''", "--ranks-per-jvm=2 --tag-output, '\\[1] '"})
  void aPromptAndAProgressMarkShowAndOtherLinesStayWhole(String options, String tag)
      throws IOException {
    try (Terminal terminal = new Terminal()) {
      terminal.type(
          script(Launch.run(Prompt.class, ("-n 2 " + options).split(" ", -1)))
              + "; echo status $?\n");
      terminal.await("size\\? $");
      terminal.type("5\n");
      terminal.await("\n" + tag + "size is 5\r\n");
      terminal.type("\n");
      terminal.await("\r50%");
      terminal.type("\n");

      assertThat(terminal.await("status \\d+\r")).isEqualTo("status 0\r");
    }
  }

  @Test
  void aJobThatReadsNothingRunsOnInTheBackgroundWhileTheShellIsTypedAt() throws IOException {
    Path end = folder.resolve("end");
    try (Terminal terminal = new Terminal()) {
      terminal.type(
          script(Launch.run(Programs.Survivor.class, "-n", "2").args("shrink", end.toString()))
              + "\n");
      terminal.await("world \\[0, 1]");
      terminal.type("\032");
      terminal.await("Stopped");
      terminal.type("bg\n");
      terminal.type("touch " + end + "; wait $!; echo status $?\n");

      assertThat(terminal.await("status \\d+\r")).isEqualTo("status 0\r");
    }
  }
}
