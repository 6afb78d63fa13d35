package io.muster.test.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.Muster;
import io.muster.test.elastic.SteadyReplica;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three replicas on three hosts, behind firewalls that open only the two ports that are promised.
 */
@Tag("hosts")
class ElasticPartitionTest {
  private static final String ALL = "served by \\[0, 1, 2]";

  @TempDir Path folder;
  private final List<Launch> replicas = new ArrayList<>();

  @AfterEach
  void stop() {
    replicas.forEach(Launch::close);
  }

  private void start(Network network, String encrypt) {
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
                  "-Dmuster.silence-timeout=8s",
                  "-Dmuster.encrypt=" + encrypt)
              .args(host + ":7000", "h1:7000", "h2:7000", "h3:7000")
              .under(network.on(host))
              .start());
    }
    replicas.forEach(replica -> replica.awaitLine(ALL));
  }

  private String capture(Network network) throws IOException {
    network.shell("h2", "tcpdump -Z root -i eth0 -c 2000 -w - tcp >capture");
    return Files.readString(folder.resolve("capture"), StandardCharsets.ISO_8859_1);
  }

  @Test
  void theLosingSideOfAPartitionRejoinsWhenItHealsAndNoCaptureHoldsThePayload() throws IOException {
    try (Network network = Network.create(folder)) {
      start(network, "auto");
      assertThat(capture(network).contains(SteadyReplica.MARKER)).isFalse();

      network.cut("h1", List.of("h2", "h3"), "drop");
      replicas.get(0).awaitLine("cut off$");
      replicas.get(1).awaitLine("served by \\[\\d, \\d]");
      network.heal();

      replicas.forEach(replica -> replica.awaitLine(ALL));
      assertThat(replicas.get(0).stdout().split("cut off\n", -1)[1])
          .doesNotContain("served by [0]");
      assertThat(replicas.get(1).stdout() + replicas.get(2).stdout()).doesNotContain("cut off");
    }
  }

  @Test
  void aLaunchedJobUnderTlsShowsNeitherItsArgumentsNorItsMessages() throws IOException {
    try (Network network = Network.create(folder)) {
      for (String encrypt : List.of("on", "off")) {
        String file = "launched-" + encrypt;
        network.shell(
            "h2",
            "tcpdump -Z root -i eth0 -U --immediate-mode -w %1$s tcp >%1$s.log 2>&1 & echo $! >%1$s.pid; until grep -qs listening %1$s.log; do sleep 0.1; done"
                .formatted(file));
        try (Launch job =
            network.launch(
                Launch.run(Relay.class, "--hosts=h1,h2", "--set", "muster.encrypt=" + encrypt)
                    .args("the-argument"))) {
          job.assertExit(0);
          assertThat(job.stdout().lines()).containsExactly("THE-ARGUMENT", "THE-ARGUMENT");
        }
        network.shell("h2", "kill $(cat %s.pid)".formatted(file));
        String capture = Files.readString(folder.resolve(file), StandardCharsets.ISO_8859_1);
        assertThat(List.of(capture.contains("the-argument"), capture.contains("THE-ARGUMENT")))
            .containsOnly(encrypt.equals("off"));
      }
    }
  }

  public static final class Relay {
    private Relay() {}

    public static void main(String[] args) {
      byte[] word = args[0].toUpperCase(Locale.ROOT).getBytes(StandardCharsets.US_ASCII);
      Muster.run(
          rank ->
              System.out.println(
                  new String(rank.world().broadcastObject(word, 0), StandardCharsets.US_ASCII)));
    }
  }

  @Test
  void withoutEncryptionTheSameCaptureDoesHoldIt() throws IOException {
    try (Network network = Network.create(folder)) {
      start(network, "off");
      assertThat(capture(network).contains(SteadyReplica.MARKER)).isTrue();
    }
  }
}
