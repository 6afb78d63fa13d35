package io.muster.examples.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.bootstrap.Muster;
import io.muster.examples.OneJvm;
import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.UsageException;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchTest {
  private final ByteArrayOutputStream progress = new ByteArrayOutputStream();

  private static Plan plan(String... args) {
    return Arguments.parse(List.of(args), Plan::parse);
  }

  private List<String> bench(int ranks, Plan plan) {
    return OneJvm.run(ranks, out -> new Bench(plan, out, new PrintStream(progress, true, UTF_8)));
  }

  @Test
  void everyBenchmarkMovesTheRightDataAndIsReportedInEveryForm(@TempDir Path folder)
      throws Exception {
    Path csv = folder.resolve("bench.csv");
    Path svg = folder.resolve("bench.svg");
    Plan plan =
        plan(
            "--only=messages,collectives,windows,tasks,grids",
            "--sizes=8,80KiB",
            "--time=1ms",
            "--warmup=1ms",
            "--csv=" + csv,
            "--svg=" + svg);
    int cases = plan.cases().size();

    List<String> table = bench(3, plan);

    assertThat(table).hasSize(cases + 1);
    assertThat(progress.toString(UTF_8)).startsWith("[1/" + cases + "] roundtrip 8 B");
    assertThat(Files.readAllLines(csv).subList(1, cases + 1))
        .allMatch(row -> row.matches("[a-z-]+,(0|8|81920),3(,\\d+\\.\\d+){3},\\d+,\\d+"));
    String drawn =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(svg.toFile())
            .getDocumentElement()
            .getTextContent();
    assertThat(Files.readString(svg)).doesNotContain("NaN", "Infinity");
    for (Benchmark benchmark : Benchmark.ALL) {
      assertThat(table).anyMatch(row -> row.startsWith(benchmark.name() + " "));
      assertThat(drawn.lines()).contains(benchmark.name());
      assertThat(Plan.USAGE).contains(benchmark.name());
    }
  }

  @Test
  void aNewcomerJoinsTheRecoveryRoundsInTheMiddle() {
    List<String> table = bench(4, plan("--only=shrink", "--kills=2"));

    assertThat(table).hasSize(2);
    assertThat(table.get(1)).matches("shrink .* 2 +1");
  }

  @Test
  void withoutWarmUpTheCasesAndTheFirstShrinkAreStillTimed() {
    Plan plan = plan("--only=barrier,shrink", "--kills=1", "--time=1ms", "--warmup=0");

    assertThat(plan.maxWarmUpNanos()).isZero();
    assertThat(bench(4, plan))
        .map(row -> row.split(" ", 2)[0])
        .containsExactly("benchmark", "barrier", "shrink");
  }

  @Test
  void anOperationThatDeliversWrongDataFailsTheRun() {
    Buffer into = new Buffer(4);
    TimedOperation lazy = TimedOperation.IDLE.checked(into::clear, () -> into.expect(i -> 1));

    assertThatThrownBy(
            () -> Muster.run(rank -> new Sampler(rank.world(), 1, 1).measure("lazy", 32, lazy)))
        .hasRootCauseMessage("wrong data: got 0.0 instead of 1.0");
  }

  @Test
  void figuresArePerOperationAndIgnoreUnusedSamples() {
    long[] nanos = LongStream.rangeClosed(1, 300).map(n -> n <= 200 ? 201 - n : 0).toArray();

    Measurement result = Measurement.of("x", 8, nanos, 200, 10, 0);

    assertThat(result.medianNanos()).isEqualTo(10.05);
    assertThat(result.p99Nanos()).isEqualTo(19.8);
  }

  @Test
  void casesArePickedByNameSizeAndGroup() {
    Plan plan = plan("--only=roundtrip,allreduce:8MiB,tasks,task,recovery", "--sizes=8,64k");

    assertThat(plan.cases())
        .map(Plan.Case::label)
        .containsExactly(
            "roundtrip 8 B", "roundtrip 64 KiB", "allreduce 8 MiB", "task", "reduction-barrier");
    assertThat(plan.recoveries())
        .containsExactly(RecoveryBench.Way.REPAIR, RecoveryBench.Way.SHRINK);
  }

  @ParameterizedTest
  @CsvSource({
    "--only=latency, names no benchmark",
    "--only=barrier:8, barrier has no size",
    "--sizes=12, a multiple of 8",
    "--sizes=2GiB, up to 1GiB",
    "--time=5, such as 500ms"
  })
  void aMistakeInThePlanIsNamed(String argument, String message) {
    assertThatThrownBy(() -> plan(argument))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message);
  }

  @Test
  void recoveryOnTooFewRanksIsRefusedBeforeAnyKill() {
    assertThatThrownBy(() -> bench(2, plan("--only=recovery")))
        .hasRootCauseMessage("recovery needs at least 4 ranks; use -n 4");
  }
}
