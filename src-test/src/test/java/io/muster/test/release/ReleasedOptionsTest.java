package io.muster.test.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReleasedOptionsTest {
  private static final Pattern COMMAND = Pattern.compile("(?m)^(?:Usage:)? +muster (\\w+)");

  /** An option's names, then the start of its value's label if it has one. */
  private static final Pattern OPTION =
      Pattern.compile("(?m)^ {2,6}(-[\\w-]+(?:, -[\\w-]+)*)(\\[?=| [A-Z]+\\b)?");

  @Test
  void everySubcommandKeepsItsOptionsAndWhetherTheyTakeAValue() throws IOException {
    List<String> today = new ArrayList<>();
    for (MatchResult command : COMMAND.matcher(output("--help")).results().toList()) {
      String name = command.group(1);
      for (MatchResult option : OPTION.matcher(output(name, "--help")).results().toList()) {
        String label = option.group(2);
        String value = label == null ? "" : label.startsWith("[") ? " [VALUE]" : " VALUE";
        for (String spelling : option.group(1).split(", ", -1)) {
          today.add(name + " " + spelling + value);
        }
      }
    }

    ReleasedList.named("options.txt").assertKeptBy(today);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--help", "-h", "help", "--version", "-V"})
  void theCommandItselfGivesHelpAndItsVersion(String word) {
    assertThat(Launch.muster(word).finish(0).stdout())
        .startsWith(word.contains("h") ? "Usage: muster" : "muster ");
  }

  /** The benchmark's help is prose, which could outlive an option. */
  @Test
  void theBenchmarkTakesItsOwnOptions(@TempDir Path folder) {
    Launch.muster("bench", "--ranks-per-jvm", "2", "--only", "roundtrip", "--sizes", "8")
        .args("--time", "1ms", "--warmup", "1ms", "--kills", "1")
        .args("--csv", "out.csv", "--svg", "out.svg")
        .in(folder)
        .finish(0);

    assertThat(folder.resolve("out.csv")).content().contains("roundtrip");
    assertThat(folder.resolve("out.svg")).content().contains("<svg");
  }

  private static String output(String... words) {
    try (Launch launch = Launch.muster(words).start()) {
      launch.endInput();
      launch.awaitExit();
      return launch.stdout();
    }
  }
}
