package io.muster.test.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.elastic.SteadyReplica;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Three replicas on three hosts, behind firewalls that open only the two ports that are promised.
 * Like containers, the hosts cannot see each other's processes.
 */
@Tag("hosts")
class ElasticPartitionTest {
  private static final String ALL = "served by \\[0, 1, 2]";
  private static final String TWO = "served by \\[\\d, \\d]";
  private static final String[] SEEDS = {"h1:7000", "h2:7000", "h3:7000"};
  private static final Duration IMPATIENT = Duration.ofSeconds(8);
  private static final Duration PATIENT = Duration.ofMinutes(1);

  @TempDir Path folder;
  private final List<Launch> replicas = new ArrayList<>();
  private Network network;

  @BeforeEach
  void boot() throws IOException {
    network = Network.create(folder);
  }

  @AfterEach
  void stop() {
    replicas.forEach(Launch::close);
    network.close();
  }

  private void start(Duration silence, UnaryOperator<String> addressOf, String... seeds) {
    for (String host : Network.WORKERS) {
      network.shell(
          host,
          """
          nft add table inet ports
          nft add chain inet ports arrivals '{ type filter hook input priority 0; }'
          nft add rule inet ports arrivals 'tcp flags & (syn | ack) == syn tcp dport != { 7000, 8000 } drop'
          """);
      replicas.add(
          Launch.java(
                  SteadyReplica.class,
                  "-XX:TieredStopAtLevel=1",
                  "-Djava.io.tmpdir=" + folder,
                  "-Dmuster.silence-timeout=" + silence.toSeconds() + "s")
              .args(addressOf.apply(host) + ":7000")
              .args(seeds)
              .under(network.on(host))
              .start());
    }
    replicas.forEach(replica -> replica.awaitLine(ALL));
  }

  @ParameterizedTest
  @ValueSource(strings = {"drop", "reject with tcp reset"})
  void theLosingSideOfAPartitionFoundsNoJobAndRejoinsWhenItHeals(String verdict)
      throws InterruptedException {
    start(IMPATIENT, host -> host, SEEDS);

    network.cut("h1", List.of("h2", "h3"), verdict);
    replicas.get(0).awaitLine("cut off$");
    replicas.get(1).awaitLine(TWO);
    // Twice the time for which a seed listens before it founds a job.
    Thread.sleep(6000);
    assertThat(replicas.get(0).stdout().split("cut off\n", -1)[1]).doesNotContain("joined");
    network.heal();

    replicas.forEach(replica -> replica.awaitLine(ALL));
    assertThat(replicas.get(0).stderr())
        .containsPattern("at h1:7000 is cut off from JVM . at h.:7000, JVM . at h.:7000");
    assertThat(replicas.get(1).stderr()).containsPattern("at h1:7000 .*; the job goes on with");
    assertThat(replicas.get(1).stdout() + replicas.get(2).stdout())
        .doesNotContainPattern("(?m)cut off$");
  }

  @ParameterizedTest
  @ValueSource(strings = {"drop", "reject with tcp reset"})
  void oneBrokenPathCostsOnlyItsYoungerEnd(String verdict) {
    start(IMPATIENT, host -> host, SEEDS);

    network.cut("h1", List.of("h3"), verdict);
    replicas.get(2).awaitLine("cut off$");
    replicas.get(0).awaitLine(TWO);
    network.heal();

    replicas.get(2).awaitLine(ALL);
    assertThat(replicas.get(0).stdout() + replicas.get(1).stdout())
        .doesNotContainPattern("(?m)cut off$");
  }

  /** In the second case the address answers nothing from the moment of the process's end. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void answersResumeLongBeforeTheSilenceTimeoutWhenTheOldestReplicaIsKilled(boolean vanishes) {
    start(PATIENT, host -> host, SEEDS);
    Launch victim = replicas.get(0);
    if (vanishes) {
      network.shell("h1", "nft add rule inet ports arrivals 'tcp flags & (syn | ack) == syn drop'");
    }
    long pid =
        victim.processes().stream()
            .filter(each -> each.info().command().orElse("").endsWith("/java"))
            .findAny()
            .orElseThrow()
            .pid();

    long killedNanos = System.nanoTime();
    victim.kill(pid);
    replicas.get(1).awaitLine(TWO);
    replicas.get(2).awaitLine(TWO);

    Duration outage = Duration.ofNanos(System.nanoTime() - killedNanos);
    System.out.println("answers resumed after " + outage.toMillis() + " ms");
    assertThat(outage).isLessThan(PATIENT.dividedBy(3));
    replicas.get(1).awaitError("at h1:7000 (died: its port is closed|was removed)");
  }

  @Test
  void aJobFormsThoughItsOnlySeedResolvesItsOwnNameToLoopback() {
    start(PATIENT, host -> host, "h1:7000");
  }

  /** As in the recipe for Kubernetes: an address in brackets, and one name for all the seeds. */
  @Test
  void aJobFormsOnIpv6() {
    UnaryOperator<String> ip = host -> "fd77::" + host.substring(1);
    for (String host : Network.WORKERS) {
      network.shell(host, "ip address add " + ip.apply(host) + "/64 dev eth0 nodad");
      Network.WORKERS.forEach(
          other -> network.shell(host, "echo " + ip.apply(other) + " search >>/etc/hosts"));
    }
    start(IMPATIENT, host -> "[" + ip.apply(host) + "]", "search:7000");

    replicas.get(2).endInput();
    replicas.get(0).awaitLine(TWO);
    assertThat(replicas.get(0).stdout()).doesNotContain("failed");
  }
}
