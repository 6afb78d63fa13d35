package io.muster.examples.particles;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.Muster;
import io.muster.examples.OneJvm;
import io.muster.examples.cli.Kills;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParticlesTest {
  private static Particles particles(
      int settleSteps, Map<Integer, Integer> kills, PrintStream out) {
    return new Particles(500, settleSteps, Duration.ofMillis(20), new Kills(kills), out);
  }

  private static List<String> undisturbed(int settleSteps) {
    return OneJvm.run(1, out -> particles(settleSteps, Map.of(), out));
  }

  @Test
  void theResultDependsOnTheStepsAndNotOnTheRanksOrOnDeathsInEitherPhase() {
    List<String> alone = undisturbed(40);

    assertThat(alone.get(0)).matches("mean energy \\S+ converged after \\d+ steps");
    assertThat(OneJvm.run(4, out -> particles(40, Map.of(0, 20, 2, 90), out))).isEqualTo(alone);
    assertThat(undisturbed(41)).doesNotContain(alone.get(1));
  }

  @Test
  void bothPhasesRestartOnAnotherNumberOfRanks(@TempDir Path folder) throws IOException {
    List<String> expected = undisturbed(40);
    assertThat(runIn(folder, 4)).isEqualTo(expected);
    try (Stream<Path> files = Files.list(folder)) {
      for (Path result :
          files
              .filter(file -> file.getFileName().toString().matches(".*loop1.*result.*"))
              .toList()) {
        Files.delete(result);
      }
    }

    assertThat(runIn(folder, 3)).isEqualTo(expected);
    assertThat(runIn(folder, 5)).isEqualTo(expected);
  }

  private static List<String> runIn(Path folder, int ranks) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Muster.builder()
        .ranks(ranks)
        .set("muster.checkpoint-dir", folder.toString())
        .run(particles(40, Map.of(), new PrintStream(bytes, true, UTF_8)));
    return bytes.toString(UTF_8).lines().toList();
  }
}
