package io.muster.test.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Kills;
import io.muster.examples.heat.Heat;
import io.muster.test.launch.Launch;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The examples as users start them: through the launcher, in real JVMs. */
@Tag("slow")
class LaunchedExamplesTest {
  private static List<String> succeed(String commandLine) {
    return Launch.muster(commandLine.split(" ", -1)).finish(0).stdout().lines().toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-n 2 --link auto",
        "-n 2 --link tcp",
        "-n 2 --link pekko",
        "-n 5 --ranks-per-jvm 2"
      })
  void cgVerifiesOnEveryLinkAndWithMixedPlacement(String options) {
    assertThat(succeed("example " + options + " cg S")).endsWith("VERIFIED");
  }

  @Test
  void heatGivesTheSameBitsAfterRankZerosProcessIsKilled() {
    ByteArrayOutputStream unharmed = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(unharmed, true, UTF_8);
    Muster.run(new Heat(64, 250, 100, Kills.NONE, Optional.empty(), out));

    assertThat(succeed("example -n 3 heat --size 64 --steps 250 --kill 0@150"))
        .containsExactly("rank 0 died and was replaced", unharmed.toString(UTF_8).strip());
  }

  @Test
  void theFarmFinishesAfterAWorkersProcessIsKilled() {
    assertThat(succeed("example -n 3 farm --items 10 --kill 2@0"))
        .containsExactly("worker 2 died, and others did its items", "78498 primes below 1000000");
  }

  @Test
  void aMistakeInAnExamplesArgumentsIsReportedOnce() {
    Launch job = Launch.muster("example", "-n", "2", "cg", "Z").finish(1);

    assertThat(job.stderr()).containsOnlyOnce("unknown class 'Z'");
    assertThat(job.stdout()).isEmpty();
  }

  @Test
  void theBenchmarkGetsTheOptionsThatTheLauncherDoesNotKnow() {
    assertThat(succeed("bench --only roundtrip:8,task --link tcp --time 10ms --warmup 10ms"))
        .map(row -> row.split(" ", 2)[0])
        .containsExactly("benchmark", "roundtrip", "task");
  }

  @Test
  @Tag("soak")
  void theBenchmarkTimesRecoveryFromRealKills() {
    assertThat(succeed("bench -n 4 --spares 1 --only recovery --kills 2"))
        .map(row -> row.split(" ", 2)[0])
        .containsExactly("benchmark", "repair", "shrink");
  }

  static Stream<String> largeRuns() {
    return Stream.of("cg W", "cg A", "ep W", "ep A", "is W", "is A")
        .flatMap(kernel -> Stream.of("-n 1 ", "-n 3 ", "-n 4 ").map(ranks -> ranks + kernel));
  }

  @ParameterizedTest
  @Tag("soak")
  @MethodSource("largeRuns")
  @ValueSource(strings = "-n 256 --ranks-per-jvm 64 cg W")
  void theLargerClassesVerify(String run) {
    assertThat(succeed("example " + run)).endsWith("VERIFIED");
  }
}
