package io.muster.test.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.elastic.SteadyReplica;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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

  private void start(Network network) {
    for (String host : Network.WORKERS) {
      network.shell(
          host,
          """
          nft add table inet ports
          nft add chain inet ports arrivals '{ type filter hook input priority 0; }'
          nft add rule inet ports arrivals 'tcp flags & (syn | ack) == syn tcp dport != { 7000, 8000 } drop'
          """);
      replicas.add(
          Launch.java(SteadyReplica.class, "-XX:TieredStopAtLevel=1", "-Dmuster.silence-timeout=8s")
              .args(host + ":7000", "h1:7000", "h2:7000", "h3:7000")
              .under(network.on(host))
              .start());
    }
    replicas.forEach(replica -> replica.awaitLine(ALL));
  }

  @Test
  void theLosingSideOfAPartitionRejoinsWhenItHeals() throws IOException {
    try (Network network = Network.create(folder)) {
      start(network);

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
}
