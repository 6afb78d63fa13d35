package io.muster.test.elastic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Job;
import io.muster.Rank;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import io.muster.test.launch.Sockets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real replicas on a real cluster, stopped with SIGSTOP. */
class PausesTest {
  private static final int SILENCE_MILLIS = 8000;

  @TempDir Path temporary;

  private final List<String> addresses =
      Stream.generate(Sockets::freeClusterAddress).distinct().limit(3).sorted().toList();
  private final List<Launch> started = new ArrayList<>();

  @AfterEach
  void stop() {
    started.forEach(Launch::close);
  }

  private Launch launch(int index, int seeds, int silenceMillis) {
    return launch(addresses.get(index), seeds, silenceMillis);
  }

  private Launch launch(String address, int seeds, int silenceMillis) {
    Launch launch =
        Launch.java(
                SteadyReplica.class,
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + temporary,
                "-Dmuster.silence-timeout=" + silenceMillis + "ms")
            .args(address)
            .args(addresses.subList(0, seeds).toArray(String[]::new))
            .start();
    started.add(launch);
    return launch;
  }

  private static void signal(Launch replica, String name) {
    replica.signal(replica.pid(), name);
  }

  /** Waits until the latest calls of each of these have been served by so many. */
  private static void awaitServing(List<Launch> replicas, int count) {
    for (Launch replica : replicas) {
      replica.await(
          "is not served by " + count,
          () -> {
            List<String> news =
                replica.stdout().lines().filter(line -> line.matches("served.*|cut off")).toList();
            return !news.isEmpty()
                && news.get(news.size() - 1).matches("served by \\[(\\d+(, |])){" + count + "}");
          });
    }
  }

  private static long timesCutOff(Launch replica) {
    return replica.stdout().lines().filter("cut off"::equals).count();
  }

  /** The pause ends after the silence has been noticed, but before a verdict is due. */
  @Test
  @Tag("slow")
  void aJoinDuringAPauseNeverCutsOffTheHealthyReplicaAndAnEvictionIsLoggedOnBothSides()
      throws InterruptedException {
    Launch healthy = launch(0, 3, SILENCE_MILLIS);
    Launch paused = launch(1, 3, SILENCE_MILLIS);
    awaitServing(List.of(healthy, paused), 2);

    signal(paused, "STOP");
    Launch third = launch(2, 3, SILENCE_MILLIS);
    Thread.sleep(SILENCE_MILLIS * 17 / 15);
    signal(paused, "CONT");
    awaitServing(List.of(healthy, paused, third), 3);

    signal(paused, "STOP");
    awaitServing(List.of(healthy, third), 2);
    signal(paused, "CONT");
    String verdict = "JVM \\d+ at " + addresses.get(1) + " stopped answering";
    healthy.awaitError(verdict + "; the job goes on with JVM 0 at " + addresses.get(0));
    paused.awaitError(
        "at %s (stopped answering|could not be reached|is cut off).*; its job had JVM 0 at %s"
            .formatted(addresses.get(1), addresses.get(0)));
    awaitServing(List.of(healthy, paused, third), 3);
    assertThat(timesCutOff(healthy) + timesCutOff(third)).isZero();
  }

  @Test
  @Tag("slow")
  void theOnlySeedRestartsWhileTheOthersArePausedAndFoundsNoSecondJob() throws Exception {
    Launch seed = launch(0, 1, 60_000);
    Launch other = launch(1, 1, 60_000);
    awaitServing(List.of(seed, other), 2);

    signal(other, "STOP");
    seed.kill(seed.pid());
    seed.awaitExit();
    Launch restarted = launch(0, 1, 60_000);
    restarted.await("does not listen", () -> !Sockets.listening(restarted.pid()).isEmpty());
    // Twice the time for which a seed listens before it founds a job.
    Thread.sleep(6000);
    assertThat(restarted.stdout()).isEmpty();
    signal(other, "CONT");

    awaitServing(List.of(restarted, other), 2);
    assertThat(restarted.stdout() + other.stdout()).doesNotContain("cut off");
  }

  /** Each round pauses one of three replicas, around the timeout, while a fourth comes or goes. */
  @Test
  @Tag("soak")
  @Timeout(3600)
  void pausesThatRaceJoinsNeverCutOffAHealthyMajority() throws InterruptedException {
    long seed = Long.getLong("seed", 1);
    SplittableRandom random = new SplittableRandom(seed);
    List<Launch> three = IntStream.range(0, 3).mapToObj(i -> launch(i, 3, SILENCE_MILLIS)).toList();
    awaitServing(three, 3);
    int evictions = 0;
    int rounds = Integer.getInteger("rounds", 12);
    for (int round = 0; round < rounds; round++) {
      List<Long> before = three.stream().map(PausesTest::timesCutOff).toList();
      int victim = random.nextInt(3);
      // A port that has lain free for a while may have gone to an outgoing connection.
      Launch fourth = launch(Sockets.freeClusterAddress(), 3, SILENCE_MILLIS);
      Thread.sleep(random.nextInt(4000));
      signal(three.get(victim), "STOP");
      Thread.sleep(random.nextInt(SILENCE_MILLIS / 2, SILENCE_MILLIS * 7 / 4));
      signal(three.get(victim), "CONT");
      awaitServing(List.of(fourth), 4);
      awaitServing(three, 4);
      fourth.endInput();
      fourth.assertExit(0);
      awaitServing(three, 3);

      assertThat(timesCutOff(fourth)).as("seed %d, round %d: %s", seed, round, fourth).isZero();
      for (int each = 0; each < 3; each++) {
        long times = timesCutOff(three.get(each)) - before.get(each);
        evictions += (int) times;
        assertThat(times)
            .as("seed %d, round %d: %s", seed, round, three.get(each))
            .isLessThanOrEqualTo(each == victim ? 1 : 0);
      }
    }
    System.out.println(evictions + " of " + rounds + " pauses ended in an eviction");
  }

  @Test
  @Tag("slow")
  void aPauseWhilePekkoStartsItsLoggerFailsNoStart() {
    Launch launch = Launch.java(PausedAtStart.class).start();
    started.add(launch);
    launch.assertExit(0);
    assertThat(launch.stdout()).isEqualTo("[0]\n");
    assertThat(launch.stderr()).isEmpty();
  }

  /** Has itself stopped for longer than Pekko waits for its logger by default. */
  static final class PausedAtStart {
    public static void main(String[] args) throws IOException {
      Process stopper =
          new ProcessBuilder(
                  "sh", "-c", "read now && kill -STOP $PPID && sleep 6 && kill -CONT $PPID")
              .start();
      Thread watcher =
          new Thread(
              () -> {
                while (Thread.getAllStackTraces().values().stream()
                    .flatMap(Stream::of)
                    .noneMatch(frame -> frame.getClassName().contains("Logging$DefaultLogger"))) {
                  Thread.onSpinWait();
                }
                try (var now = stopper.getOutputStream()) {
                  now.write("\n".getBytes(UTF_8));
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
      watcher.setDaemon(true);
      watcher.start();
      try (Job job = Muster.builder().start()) {
        System.out.println(job.call(Rank::id));
      }
    }
  }
}
