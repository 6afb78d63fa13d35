package io.muster.actors.membership;

import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.actors.security.SecurePort;
import io.muster.actors.system.ActorSystems;
import io.muster.actors.system.ClusterSpec;
import io.muster.actors.system.NodePorts;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The port at which a member tells others where to join the cluster. It opens long before the
 * member's Pekko remoting does. {@link Joining} says who calls whom. Thread-safe.
 */
public final class ContactPoint implements AutoCloseable {
  /** The answer of a member that is not in a cluster yet. */
  static final int NOT_JOINED = 0;

  /**
   * The answer to a caller that the job has declared dead. That caller may have no link by which to
   * learn so.
   */
  static final int GIVEN_UP = -1;

  private final SecurePort securePort;
  private final Secret secret;
  private final ExecutorService questions = Executors.newCachedThreadPool(ContactPoint::newThread);
  private final int self;
  private volatile IntPredicate welcome = caller -> true;
  private volatile int clusterPort = NOT_JOINED;
  private volatile @Nullable String failure;

  private ContactPoint(SecurePort securePort, Secret secret, int self) {
    this.self = self;
    this.securePort = securePort;
    this.secret = secret;
  }

  public static ContactPoint open(ClusterSpec spec) throws IOException {
    NodePorts ports = spec.ports();
    ContactPoint point =
        new ContactPoint(
            ports != null
                ? ports.shared()
                : SecurePort.bind(new InetSocketAddress(spec.address(), 0)),
            spec.secret(),
            spec.index());
    point.securePort.open(spec.secret(), purpose(spec.index()), point::answer);
    return point;
  }

  /**
   * The handshake's purpose includes the member's index, so a later member that has been given a
   * dead member's port cannot answer in its place.
   */
  private static String purpose(int index) {
    return "contact-" + index;
  }

  private static Thread newThread(Runnable body) {
    Thread thread = new Thread(null, body, "muster-join-cluster", 0, false);
    thread.setDaemon(true);
    return thread;
  }

  public int port() {
    return securePort.port();
  }

  void advertise(int joinedAtPort) {
    clusterPort = joinedAtPort;
  }

  /** The listener gets each caller's index on that call's thread, and tells if it may join. */
  void onCall(IntPredicate listener) {
    welcome = listener;
  }

  private void answer(SocketChannel channel) throws IOException {
    try (channel) {
      int caller = new DataInputStream(channel.socket().getInputStream()).readInt();
      int answer = welcome.test(caller) ? clusterPort : GIVEN_UP;
      channel.write(ByteBuffer.allocate(Integer.BYTES).putInt(0, answer));
    }
  }

  /** Asks another member for its cluster port. The future fails if it does not answer. */
  CompletableFuture<Integer> ask(Peer peer) {
    return CompletableFuture.supplyAsync(() -> call(peer), questions);
  }

  private int call(Peer peer) {
    InetSocketAddress address = new InetSocketAddress(peer.address(), peer.port());
    try (SocketChannel channel = Handshake.dial(address, secret, purpose(peer.index()))) {
      channel.write(ByteBuffer.allocate(Integer.BYTES).putInt(0, self));
      int answer = new DataInputStream(channel.socket().getInputStream()).readInt();
      failure = null;
      return answer;
    } catch (IOException e) {
      failure =
          "it cannot connect to JVM %s at %s:%s (%s)"
              .formatted(peer.index(), ActorSystems.bracketed(peer.address()), peer.port(), e);
      throw new UncheckedIOException(e);
    }
  }

  /** Says why the last question got no answer, if it got none. */
  @Nullable String failure() {
    return failure;
  }

  @Override
  public void close() {
    questions.shutdownNow();
    securePort.close();
  }
}
