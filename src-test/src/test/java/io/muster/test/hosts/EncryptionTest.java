package io.muster.test.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What someone who listens on the network sees of a job. Each job also runs with encryption off,
 * which shows that the capture would find a marker. The last tests are of connections that fail.
 */
@Tag("hosts")
class EncryptionTest {
  private static final String OFF = "-Dmuster.encrypt=off";
  private static final String SECRET = "a secret for the tests and nothing else";

  @TempDir static Path folder;
  private static Network network;

  @BeforeAll
  static void boot() throws IOException {
    network = Network.create(folder);
  }

  @AfterEach
  void heal() {
    network.heal();
  }

  @AfterAll
  static void shutDown() {
    network.close();
  }

  @Test
  void aLaunchedJobShowsNothing() throws IOException {
    assertThat(launched("--hosts=h1,h2")).isEmpty();
    // Input, output and jars go through ssh with any setting.
    assertThat(launched("--hosts=h1,h2", "--set=muster.encrypt=off"))
        .containsExactly(Marked.ARGUMENT, Marked.VARIABLE, Marked.MESSAGE, Marked.JOIN);
  }

  @Test
  void norDoesOneWithARankOnTheLaunchersOwnHost() throws IOException {
    assertThat(launched("--hosts=head,h1")).isEmpty();
  }

  private static List<String> launched(String... options) throws IOException {
    return Marked.foundIn(network.capture(() -> Marked.launch(network::launch, options)));
  }

  @Test
  void aJobThatASchedulerStartsShowsNothing() throws IOException {
    assertThat(seenOf(index -> scheduled(index))).isEmpty();
    assertThat(seenOf(index -> scheduled(index, OFF))).containsExactly(Marked.MESSAGE, Marked.JOIN);
  }

  private static Launch.Builder scheduled(int index, String... flags) {
    return Launch.java(Marked.class, flags)
        .env("MUSTER_COORDINATOR", "h1:7000")
        .env("MUSTER_INDEX", String.valueOf(index))
        .env("MUSTER_JVMS", "2");
  }

  @Test
  void anElasticJobShowsNothing() throws IOException {
    assertThat(seenOf(index -> elastic(index))).isEmpty();
    assertThat(seenOf(index -> elastic(index, OFF))).containsExactly(Marked.MESSAGE, Marked.JOIN);
  }

  private static Launch.Builder elastic(int index, String... flags) {
    return Launch.java(Marked.Elastic.class, flags)
        .args(Network.WORKERS.get(index) + ":7100", "h1:7100", "h2:7100");
  }

  private static List<String> seenOf(IntFunction<Launch.Builder> jvms) throws IOException {
    return Marked.foundIn(
        network.capture(
            () -> {
              try (Launch first = start(jvms.apply(0), "h1");
                  Launch second = start(jvms.apply(1), "h2")) {
                for (Launch jvm : List.of(first, second)) {
                  jvm.assertExit(0);
                  assertThat(jvm.stdout().lines()).containsExactly(Marked.OUTPUT);
                }
              }
            }));
  }

  private static Launch start(Launch.Builder jvm, String host) {
    return jvm.env("MUSTER_SECRET", SECRET).under(network.on(host)).start();
  }

  @Test
  void aJvmThatAFirewallKeepsFromItsPeerSaysWhatItsDialMet() {
    network.shell(
        "h1",
        """
        nft add table inet ports
        nft add chain inet ports arrivals '{ type filter hook input priority 0; }'
        nft add rule inet ports arrivals 'tcp flags & (syn | ack) == syn tcp dport != 7000 reject with tcp reset'
        """);
    String silence = "-Dmuster.silence-timeout=4s";
    try (Launch unused = start(scheduled(0, silence), "h1");
        Launch second = start(scheduled(1, silence, "-Dmuster.join-timeout=12s"), "h2")) {
      second.assertExit(1);

      assertThat(second.stderr())
          .contains("JVM 1 is still trying to join its job, but it cannot connect to JVM 0")
          .containsPattern(
              "JobFailedException: JVM 1 on h2 could not join .*cannot connect to JVM 0 at %s:\\d+ .*Connection refused"
                  .formatted(Network.address("h1")));
    }
  }

  @Test
  void theLauncherSaysWhatADialMetWhenItEndsAJvmForIt() {
    network.cut("h1", List.of("h2"), "reject with tcp reset");
    Launch.Builder job =
        Launch.run(Marked.class, "--hosts=h1,h2", "--set=muster.silence-timeout=6s");
    try (Launch launch = network.launch(job)) {
      launch.assertExit(1);

      assertThat(launch.stderr())
          .containsPattern("(?s)JVM . on h. cannot connect to .*Connection refused.*was cut off");
    }
  }

  @Test
  void aHostWithoutTlsIsNamedInAJoinThatTimesOut() throws IOException {
    Path policy = Files.writeString(folder.resolve("policy"), "jdk.tls.disabledAlgorithms=TLSv1.3");
    String noTls = "-Djava.security.properties=" + policy;
    try (Launch first = start(scheduled(0, noTls, "-Dmuster.join-timeout=10s"), "h1");
        Launch unused = start(scheduled(1), "h2")) {
      first.assertExit(1);

      assertThat(first.stderr()).contains("only 1 of 2 JVMs came", "cannot use TLS 1.3");
    }
  }
}
