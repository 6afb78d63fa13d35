package io.muster.actors.membership;

import io.muster.actors.spec.Contact;
import io.muster.actors.system.ActorSystems;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;

/** Tells whether anything still listens at a peer's port. */
final class PortCheck {
  /**
   * A container's address can vanish with it, and then nothing refuses. This is long enough for TCP
   * to repeat a lost request once.
   */
  private static final int LIMIT_MILLIS = 1300;

  private PortCheck() {}

  /** Runs on a thread of its own. */
  static CompletableFuture<Boolean> mayBeOpen(Contact peer) {
    return CompletableFuture.supplyAsync(
        () -> connect(peer), ActorSystems.onOwnThread("muster-check-port"));
  }

  private static boolean connect(Contact peer) {
    try (SocketChannel channel = SocketChannel.open()) {
      channel
          .socket()
          .connect(new InetSocketAddress(peer.address(), peer.linkPort()), LIMIT_MILLIS);
      return true;
    } catch (ConnectException | NoRouteToHostException | SocketTimeoutException e) {
      return false;
    } catch (IOException ownTrouble) {
      // This JVM is out of descriptors, say, which tells nothing of the peer.
      return true;
    }
  }
}
