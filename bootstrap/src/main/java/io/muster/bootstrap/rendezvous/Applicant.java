package io.muster.bootstrap.rendezvous;

import io.muster.JobFailedException;
import io.muster.WaitInterruptedException;
import io.muster.actors.node.Node;
import io.muster.actors.node.NodeSpec;
import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.Line;
import io.muster.bootstrap.control.Meeting;
import io.muster.runtime.settings.Setting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One JVM's way into a job that has no launcher. Used once, by one thread. */
public final class Applicant {
  private static final long FIRST_PAUSE_MILLIS = 10;
  private static final long LONGEST_PAUSE_MILLIS = 500;
  private static final Duration LAST_WORD = Duration.ofSeconds(2);

  private final Blueprint blueprint;
  private final Endpoint endpoint;
  private final Secret secret;
  private final int index;
  private final int jvms;
  private final long deadlineNanos;
  private @Nullable Coordinator coordinator;
  private @Nullable Line line;
  private @Nullable Node node;

  public Applicant(Blueprint blueprint, Endpoint endpoint, Secret secret, int index, int jvms) {
    this.blueprint = blueprint;
    this.endpoint = endpoint;
    this.secret = secret;
    this.index = index;
    this.jvms = jvms;
    deadlineNanos =
        System.nanoTime() + blueprint.settings().duration(Setting.JOIN_TIMEOUT).toNanos();
  }

  /** Waits for every JVM, and returns this one's node, which has begun. */
  public Node join(int ranks) {
    boolean joined = false;
    try {
      // A wrong address should not have to wait for the others.
      Addresses.choose(blueprint.settings(), InetAddress.getLoopbackAddress());
      if (index == 0) {
        coordinator = Coordinator.open(endpoint, secret, blueprint.terms(jvms), jvms);
      }
      Node begun = applyUntilFormed(ranks);
      joined = true;
      return begun;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WaitInterruptedException("JVM " + index + " was interrupted while joining its job");
    } finally {
      if (!joined) {
        unwind();
      }
    }
  }

  private Node applyUntilFormed(int ranks) throws InterruptedException {
    Endpoint target = coordinator == null ? endpoint : coordinator.fromWithin();
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        line = Line.over(Handshake.dial(target.resolve(), secret, Meeting.PURPOSE));
        return form(line, ranks);
      } catch (Handshake.RefusedException e) {
        throw failure("the coordinator there has another secret; give every JVM the same", e);
      } catch (IOException e) {
        if (Thread.interrupted()) {
          throw (InterruptedException) new InterruptedException().initCause(e);
        } else if (node != null) {
          throw failure("JVM 0 was lost while the job formed", e);
        } else if (System.nanoTime() - deadlineNanos >= 0) {
          throw failure(
              "JVM 0 did not answer there within muster.join-timeout (%s). If it has ended and this JVM was restarted, restart the whole job"
                  .formatted(e),
              e);
        } else if (line != null) {
          line.close();
        }
        Thread.sleep(pause);
      }
    }
  }

  private Node form(Line to, int ranks) throws IOException {
    to.send(new Meeting.Apply(index, blueprint.terms(jvms)));
    Meeting.Accepted accepted = await(to, Meeting.Accepted.class);
    InetAddress own = to.localAddress();
    if (own.isLoopbackAddress() && !accepted.coordinatorAddress().isEmpty()) {
      own = Addresses.parse(accepted.coordinatorAddress());
    }
    NodeSpec.Peering peering =
        new NodeSpec.Peering(
            accepted.jobId(),
            secret.derive(accepted.jobId()),
            Addresses.choose(blueprint.settings(), own),
            jvms,
            null);
    Node started =
        Node.start(blueprint.spec(index, ranks, Addresses.hostName(), peering, null, false));
    node = started;
    to.send(new Meeting.Ready(started.contact()));
    started.begin(await(to, Meeting.Formed.class).founders());
    if (coordinator != null) {
      Coordinator hosted = coordinator;
      started.onClose(
          () -> {
            hosted.close();
            to.close();
          });
    } else {
      started.onClose(Vigil.keep(to, started, endpoint, secret, index)::close);
    }
    return started;
  }

  private <T extends Meeting> T await(Line from, Class<T> expected) throws IOException {
    Meeting message;
    try {
      message = from.receiveBy(Meeting.class, deadlineNanos);
    } catch (SocketTimeoutException e) {
      from.send(new Meeting.GiveUp());
      do {
        message = from.receive(Meeting.class, LAST_WORD);
      } while (!(message instanceof Meeting.Refused));
    }
    if (message instanceof Meeting.Refused refused) {
      throw failure(refused.reason(), null);
    } else if (!expected.isInstance(message)) {
      throw new ProtocolException("the coordinator spoke out of turn");
    }
    return expected.cast(message);
  }

  private JobFailedException failure(String reason, @Nullable Exception cause) {
    return new JobFailedException(
        "JVM %d could not join the job at %s: %s".formatted(index, endpoint, reason), cause);
  }

  private void unwind() {
    if (line != null) {
      line.close();
    }
    if (node != null) {
      node.close();
    }
    if (coordinator != null) {
      coordinator.close();
    }
  }
}
