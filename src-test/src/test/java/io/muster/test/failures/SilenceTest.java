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
 * JVMs stopped with SIGSTOP as soon as their job has begun, so before any cluster has formed. A job
 * with a launcher and one without sit out each silence together.
 */
@Timeout(300)
class SilenceTest {
  private static final String IMPATIENT = "-Dmuster.silence-timeout=6s";

  @TempDir Path folder;

  private final List<Launch> started = new ArrayList<>();

  @AfterEach
  void stop() {
    started.forEach(Launch::close);
  }

  @Test
  void aPauseOfFiveSecondsIsNoDeath() throws IOException {
    Launch launcher = launch(2);
    List<Launch> peers = join(2);
    long launched = awaitStart(launcher).pids().get(1);
    awaitStart(peers.get(0));

    // One command, so that a slow test JVM cannot stretch the pause.
    String pids = launched + " " + peers.get(1).pid();
    Commands.run(
        "sh", "-c", "kill -s STOP %1$s && sleep 5 && { kill -s CONT %1$s; true; }".formatted(pids));
    Files.createFile(folder.resolve("end"));

    for (Launch each : started) {
      each.assertExit(0);
      assertThat(each.stdout()).as("%s", each).contains(" of 2").doesNotContain("recovering");
    }
    assertThat(launcher.stderr()).doesNotContain("rank 1");
  }

  @Test
  void aJvmStoppedForGoodIsDeadAndEndsWithoutHarmIfItResumes() throws IOException {
    Launch launcher = launch(2, "-J" + IMPATIENT);
    List<Launch> peers = join(3, IMPATIENT);
    long launched = awaitStart(launcher).pids().get(0);
    awaitStart(peers.get(0));

    launcher.signal(launched, "STOP");
    signal(peers.get(0), "STOP");
    awaitWorld(launcher, world -> world.ids().equals(List.of(1L)));
    awaitWorld(peers.get(1), world -> world.ids().equals(List.of(1L, 2L)));

    // The launcher leaves nothing to resume.
    launcher.await("left the silent JVM", () -> !launcher.jvmPids().contains(launched));
    signal(peers.get(0), "CONT");
    assertEndsAsAnOutcast(peers.get(0));

    Files.createFile(folder.resolve("end"));
    launcher.assertExit(0);
    assertThat(launcher.stdout()).contains("done 1 of 1");
    assertThat(launcher.stderr()).containsPattern("rank 0 .* did not answer for 6 s");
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

  private Launch launch(int jvms, String... options) {
    String[] all =
        Stream.concat(Stream.of("-n", "" + jvms), Stream.of(options)).toArray(String[]::new);
    return start(Launch.run(BarrierLoop.class, all).args("shrink", "" + jvms, folder.toString()));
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
