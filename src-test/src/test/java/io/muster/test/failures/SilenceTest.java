package io.muster.test.failures;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.failures.BarrierLoop.World;
import io.muster.test.launch.Commands;
import io.muster.test.launch.Launch;
import io.muster.test.launch.Sockets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * JVMs without a launcher, stopped with SIGSTOP as soon as their job has begun, so before any
 * cluster has formed.
 */
@Timeout(300)
@Tag("slow")
class SilenceTest {
  private static final String IMPATIENT = "-Dmuster.silence-timeout=6s";

  @TempDir Path folder;

  private final List<Launch> started = new ArrayList<>();

  @AfterEach
  void stop() {
    started.forEach(Launch::close);
  }

  @Test
  @Tag("soak")
  void aPauseOfFiveSecondsIsNoDeath() throws IOException {
    List<Launch> peers = join(2);
    awaitStart(peers.get(0));

    pause(peers.get(1), 5);

    Files.createFile(folder.resolve("end"));
    for (Launch each : peers) {
      each.assertExit(0);
      assertThat(each.stdout()).as("%s", each).contains(" of 2").doesNotContain("recovering");
    }
  }

  @Test
  void aShortPauseIsNoDeathButAJvmStoppedForGoodIsDeadAndEndsIfItResumes() throws IOException {
    List<Launch> peers = join(3, IMPATIENT);
    awaitStart(peers.get(0));

    signal(peers.get(0), "STOP");
    pause(peers.get(2), 1);
    awaitWorld(peers.get(1), world -> world.ids().equals(List.of(1L, 2L)));

    signal(peers.get(0), "CONT");
    assertEndsAsAnOutcast(peers.get(0));
    Files.createFile(folder.resolve("end"));
    for (Launch survivor : peers.subList(1, 3)) {
      survivor.assertExit(0);
      assertThat(survivor.stdout()).containsOnlyOnce("recovering").contains(" of 2");
    }
  }

  @Test
  @Tag("soak")
  void aJvmThatResumesAfterTheOthersHaveFinishedDoesNotGoOnAlone() throws IOException {
    List<Launch> peers = join(3, IMPATIENT, "-Dmuster.link=pekko");
    awaitStart(peers.get(0));

    signal(peers.get(2), "STOP");
    awaitWorld(peers.get(0), world -> world.ids().size() == 2);
    Files.createFile(folder.resolve("end"));
    peers.get(0).assertExit(0);
    peers.get(1).assertExit(0);
    signal(peers.get(2), "CONT");

    assertEndsAsAnOutcast(peers.get(2));
  }

  private static void assertEndsAsAnOutcast(Launch peer) {
    peer.assertExit(1);
    assertThat(peer.stderr()).containsPattern("JobFailedException: .*, so it ends");
    assertThat(peer.stdout()).doesNotContain("done");
  }

  /** One command, so that a slow test JVM cannot stretch the pause. */
  private static void pause(Launch peer, int seconds) {
    Commands.run(
        "sh",
        "-c",
        "kill -s STOP %1$d && sleep %2$d && { kill -s CONT %1$d; true; }"
            .formatted(peer.pid(), seconds));
  }

  private List<Launch> join(int jvms, String... flags) throws IOException {
    int port = Sockets.freePort();
    List<Launch> peers = new ArrayList<>();
    for (int index = 0; index < jvms; index++) {
      peers.add(
          start(
              Launch.java(BarrierLoop.class, flags)
                  .args("shrink", "" + jvms, folder.toString(), "" + port, "" + index)));
    }
    return peers;
  }

  private Launch start(Launch.Builder builder) {
    Launch launch = builder.start();
    started.add(launch);
    return launch;
  }

  private static void signal(Launch peer, String name) {
    peer.signal(peer.pid(), name);
  }

  private static World awaitStart(Launch launch) {
    return awaitWorld(launch, world -> true);
  }

  private static World awaitWorld(Launch launch, Predicate<World> wanted) {
    return Stream.generate(() -> World.of(launch.awaitLine(BarrierLoop.WORLD)))
        .filter(wanted)
        .findFirst()
        .orElseThrow();
  }
}
