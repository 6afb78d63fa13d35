package io.muster.actors.security;

import java.net.SocketTimeoutException;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import org.apache.pekko.actor.ActorCell$;
import org.apache.pekko.actor.ActorContext;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.stream.impl.FanIn;
import scala.collection.Iterator;

/**
 * Drops a connection to Artery's port that does not finish its TLS handshake in time.
 *
 * <p>Pekko has no setting for that, and would keep a silent caller's socket for ever. It makes a
 * connection's engine while it constructs that connection's TLS actor, so this finds the actor and
 * later fails its input. Both steps use Pekko's internals; {@code UnauthenticatedPeersTest} fails
 * if they stop working.
 */
final class TlsDeadline {
  private TlsDeadline() {}

  static void watch(SSLEngine engine) {
    try {
      Iterator<ActorContext> constructing = ActorCell$.MODULE$.contextStack().get().iterator();
      while (constructing.hasNext()) {
        ActorContext context = constructing.next();
        if (context != null) {
          schedule(engine, context);
          return;
        }
      }
    } catch (LinkageError expected) {
      // The host has another version of Pekko. An unauthenticated peer is still never decoded.
    }
  }

  private static void schedule(SSLEngine engine, ActorContext context) {
    ActorRef connection = context.self();
    Object failure = new FanIn.OnError(0, new SocketTimeoutException("no TLS handshake in time"));
    Runnable check =
        () -> {
          if (engine.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
            connection.tell(failure, ActorRef.noSender());
          }
        };
    context.system().scheduler().scheduleOnce(Handshake.DEADLINE, check, context.dispatcher());
  }
}
