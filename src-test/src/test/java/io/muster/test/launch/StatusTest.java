package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import io.muster.test.launch.Programs.Waiter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusTest {
  private static Config json(String text) {
    return ConfigFactory.parseString(
        "{\"it\":" + text + "}", ConfigParseOptions.defaults().setSyntax(ConfigSyntax.JSON));
  }

  private static String status(String... words) {
    return Launch.muster("status").args(words).finish(0).stdout();
  }

  @Test
  void statusListsTheJobAndShowsWhoWaitsForWhomAndWhoDoesNotAnswer() {
    try (Launch launch = Launch.run(Waiter.class, "-n", "4", "--ranks-per-jvm", "2").start()) {
      launch.awaitLine("ready");
      String job = String.valueOf(launch.pid());

      assertThat(status()).containsPattern("(?m)^" + job + " +4 .*Waiter$");
      assertThat(json(status("--json")).getConfigList("it"))
          .anyMatch(listed -> listed.getLong("job") == launch.pid());
      launch.await(
          "never had rank 3 wait",
          () ->
              json(status(job, "--json")).getConfigList("it.ranks").stream()
                  .anyMatch(
                      rank ->
                          rank.getInt("id") == 3
                              && rank.getString("call").contains("receive")
                              && rank.getIntList("waitsFor").equals(List.of(0))
                              && rank.getString("line").contains("Programs.java:")));

      launch.signal(launch.jvmPid(1), "STOP");
      String table = status(job);
      launch.signal(launch.jvmPid(1), "CONT");
      assertThat(table).contains("receive").containsPattern("JVM 1 .*ranks 2-3.* does not answer");

      launch.endInput();
      launch.assertExit(0);
      assertThat(Launch.muster("status", job).finish(1).stderr()).contains("no job '" + job + "'");
    }
  }

  @Test
  void aTimeoutPrintsTheReportAndExitsWith124() {
    Launch launch = Launch.run(ProgramFormsTest.Dawdler.class, "--timeout", "1s").finish(124);

    assertThat(launch.stderr())
        .startsWith("muster: the job ran into its --timeout")
        .containsPattern("JVM 0 on \\S+ \\(rank 0\\) (is starting|has not called Muster yet)");
    assertThat(launch.stdout()).isEmpty();
  }

  @Test
  void aTraceHasArrowsThatPointForwardAndIsWholeAfterAKill(@TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("trace.json");
    try (Launch launch = Launch.run(Waiter.class, "-n", "2", "--trace", file.toString()).start()) {
      launch.awaitLine("ready");
      launch.await("traced nothing of rank 0", () -> read(file).contains("rank 0 on"));
      launch.kill(launch.jvmPid(0));
      launch.assertExit(1);
    }

    List<? extends Config> events = json(Files.readString(file)).getConfigList("it.traceEvents");
    assertThat(events.stream().map(event -> event.getInt("pid")).distinct()).contains(0, 1);
    Map<String, Config> tails =
        events.stream()
            .filter(event -> event.getString("ph").equals("s"))
            .collect(Collectors.toMap(event -> event.getString("id"), event -> event));
    assertThat(events)
        .filteredOn(e -> e.getString("ph").equals("f") && tails.containsKey(e.getString("id")))
        .isNotEmpty()
        .allSatisfy(
            head ->
                assertThat(head.getDouble("ts"))
                    .isGreaterThanOrEqualTo(tails.get(head.getString("id")).getDouble("ts")));
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
