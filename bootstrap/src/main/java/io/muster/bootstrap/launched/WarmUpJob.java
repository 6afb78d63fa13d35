package io.muster.bootstrap.launched;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Rank;
import io.muster.actors.node.Node;
import io.muster.bootstrap.rendezvous.NodeOptions;
import io.muster.runtime.settings.Settings;
import java.util.List;
import java.util.Map;

/**
 * A private job of two ranks that a spare runs while it waits. The code that starts a rank has then
 * run once, which a recovery would otherwise have to wait for.
 */
final class WarmUpJob {
  private WarmUpJob() {}

  static void run(NodeOptions nodeOptions, String host) {
    NodeOptions plain =
        new NodeOptions(
            Settings.defaults(), nodeOptions.codec(), nodeOptions.classLoader(), Map.of());
    try (Node node = Node.start(plain.spec(0, 2, host, null, null, false))) {
      node.begin(List.of(node.contact()));
      node.job().run(WarmUpJob::play);
    }
  }

  private static void play(Rank rank) {
    try (Communicator next = rank.world().shrink()) {
      next.barrier();
      next.allReduce(next.broadcastObject(1L, 0), Op.SUM);
    }
  }
}
