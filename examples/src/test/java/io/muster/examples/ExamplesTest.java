package io.muster.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.JobFailedException;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.Kills;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExamplesTest {
  private static final String PRIMES_BELOW_A_MILLION = "78498 primes below 1000000";

  @Test
  void everyListedExampleAnswersAnUnknownOptionWithItsOwnUsage() throws Exception {
    List<String> lines;
    try (InputStream list = Hello.class.getResourceAsStream("/META-INF/muster/examples")) {
      lines = new String(list.readAllBytes(), UTF_8).lines().toList();
    }
    assertThat(lines).isNotEmpty();
    for (String line : lines) {
      String[] fields = line.split("\t", -1);
      assertThat(fields).hasSize(3);
      var main = Class.forName(fields[1]).getMethod("main", String[].class);
      assertThatThrownBy(() -> main.invoke(null, (Object) new String[] {"--nope"}))
          .isInstanceOf(InvocationTargetException.class)
          .cause()
          .hasMessageContainingAll("unknown option --nope", "example [options] " + fields[0]);
    }
  }

  @Test
  void everyRankSaysHello() {
    assertThat(OneJvm.run(2, Hello::new))
        .containsExactlyInAnyOrder("Hello from rank 0 of 2", "Hello from rank 1 of 2");
  }

  @Test
  void piIsRightToTenPlacesOnAnUnevenSplit() {
    assertThat(OneJvm.run(3, out -> new Pi(1_000_000, out)))
        .singleElement()
        .asString()
        .startsWith("pi = 3.1415926535");
  }

  @Test
  void jacobiTakesTheSameSweepsToTheSameErrorOnAnyNumberOfRanks() {
    List<String> alone = OneJvm.run(1, out -> new Jacobi(1000, out));

    assertThat(alone).endsWith("VERIFIED");
    assertThat(OneJvm.run(3, out -> new Jacobi(1000, out))).isEqualTo(alone);
  }

  /** The checksum is the one that the C twin prints. */
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void trainingGivesTheSameModelOnAnyNumberOfRanks(int ranks) {
    assertThat(OneJvm.run(ranks, out -> new Train(200, out)))
        .endsWith("accuracy 10000 of 10000", "checksum 3827af7ba2a57942", "VERIFIED");
  }

  @Test
  void aWrongAnswerPrintsFailedAndFailsTheJob() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(bytes, true, UTF_8);

    assertThatThrownBy(() -> Muster.run(rank -> Verdict.announce(rank.world(), out, false, "42")))
        .isInstanceOf(JobFailedException.class)
        .hasRootCauseMessage("wrong answer: expected 42");
    assertThat(bytes.toString(UTF_8).lines()).containsExactly("FAILED");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void theFarmCountsEveryItemOnce(int ranks) {
    assertThat(OneJvm.run(ranks, out -> new Farm(10, Kills.NONE, out)))
        .containsExactly(PRIMES_BELOW_A_MILLION);
  }

  @Test
  void theFarmRequeuesADeadWorkersItem() {
    assertThat(OneJvm.run(4, out -> new Farm(10, new Kills(Map.of(2, 0)), out)))
        .containsExactly("worker 2 died, and others did its items", PRIMES_BELOW_A_MILLION);
  }

  @Test
  void theFarmerFinishesAloneWhenEveryWorkerDies() {
    assertThat(OneJvm.run(3, out -> new Farm(10, new Kills(Map.of(1, 0, 2, 0)), out)))
        .hasSize(3)
        .endsWith(PRIMES_BELOW_A_MILLION);
  }

  @Test
  void theFarmerCannotBeKilled() {
    assertThatThrownBy(() -> Arguments.parse(List.of("--kill", "0@1"), Farm::parse))
        .hasMessageContaining("cannot name rank 0");
  }
}
