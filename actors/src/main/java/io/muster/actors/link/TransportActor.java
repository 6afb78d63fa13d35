package io.muster.actors.link;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.Layer;
import io.muster.runtime.link.LocalLink;
import io.muster.runtime.settings.Setting;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import org.agrona.BufferUtil;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * The {@code transport} layer. This actor decides when a link is opened, resumed and closed, and
 * supervises the progress thread. It is the first layer to start and the last to stop. Frames never
 * pass through the actor: whichever thread polls moves them.
 */
public final class TransportActor {
  /**
   * At a stop, the longest wait for a peer that has not taken the last messages and is not known to
   * be gone.
   */
  private static final Duration LINGER = Duration.ofSeconds(2);

  private static final Duration RECHECK = Duration.ofMillis(1);

  public sealed interface Command {}

  /** The roster is known, so peers may connect. */
  public record Begin(Contact self) implements Command {}

  public record Admit(Contact peer) implements Command {}

  /** A message waits for the first link to that JVM. */
  public record Open(int jvm) implements Command {}

  /** That JVM needs nothing more from this one, so a stop does not wait for it. */
  public record Departed(int jvm) implements Command {}

  /** That JVM is gone, and no thread can reach its link's memory any more. */
  public record Close(int jvm) implements Command {}

  private record Broken(int jvm) implements Command {}

  private record Unreachable(int jvm, boolean overdue) implements Command {}

  private record Stop() implements Command {}

  private record Draining(long deadlineNanos) implements Command {}

  /** Hears of trouble that may mean a death. */
  public interface Observer {
    /**
     * A connection broke or was refused, or is {@code overdue}: none was made for the silence
     * timeout.
     */
    void onLinkDown(int jvm, boolean overdue);
  }

  private final ActorContext<Command> context;
  private final ProgressEngine driver;
  private final Observer observer;
  private final Network network;
  private final LocalLink local = new LocalLink();
  private final BitSet departed = new BitSet();

  private TransportActor(
      ActorContext<Command> context,
      ProgressEngine driver,
      Network.Factory networks,
      Observer observer)
      throws IOException {
    this.context = context;
    this.driver = driver;
    this.observer = observer;
    this.network = networks.open(context, new Events(context.getSelf()));
  }

  private record Events(ActorRef<Command> transport) implements Network.Listener {
    @Override
    public void onBroken(int jvm) {
      transport.tell(new Broken(jvm));
    }

    @Override
    public void onUnreachable(int jvm, boolean overdue) {
      transport.tell(new Unreachable(jvm, overdue));
    }
  }

  public static Layer<Command> layer(
      ProgressEngine driver, Network.Factory networks, Observer observer) {
    return new Layer<>(
        "transport",
        new Stop(),
        context -> new TransportActor(context, driver, networks, observer).start());
  }

  private Behavior<Command> start() throws IOException {
    driver.locked(() -> driver.engine().transport().attach(driver.engine().jvm(), local));
    try {
      driver.progress().start();
    } catch (IOException e) {
      shut();
      throw e;
    }
    return Behaviors.receive(Command.class)
        .onAnyMessage(this::on)
        .onSignal(PostStop.class, stopped -> shut())
        .build();
  }

  private Behavior<Command> on(Command command) {
    if (command instanceof Stop) {
      return drain(System.nanoTime() + LINGER.toNanos());
    } else if (command instanceof Draining draining) {
      return drain(draining.deadlineNanos());

    } else if (command instanceof Departed gone) {
      departed.set(gone.jvm());
    } else if (command instanceof Unreachable unreachable) {
      observer.onLinkDown(unreachable.jvm(), unreachable.overdue());
    } else {
      driver.locked(() -> onLinkCommand(command));
    }
    return Behaviors.same();
  }

  private void onLinkCommand(Command command) {
    if (command instanceof Begin begin) {
      network.begin(begin.self());
    } else if (command instanceof Admit admit && isPeer(admit.peer().jvm())) {
      network.admit(admit.peer());
    } else if (command instanceof Open open && isPeer(open.jvm())) {
      network.dial(open.jvm());
    } else if (command instanceof Broken broken && isPeer(broken.jvm())) {
      observer.onLinkDown(broken.jvm(), false);
      network.dial(broken.jvm());
    } else if (command instanceof Close close) {
      network.drop(close.jvm());
    }
  }

  private boolean isPeer(int jvm) {
    return jvm != driver.engine().jvm() && !driver.engine().roster().isGone(jvm);
  }

  /**
   * Stops the actor once the last messages are delivered, or at the deadline. Meanwhile the actor
   * still opens and resumes links, since a last message may need one.
   */
  private Behavior<Command> drain(long deadlineNanos) {
    if (System.nanoTime() - deadlineNanos >= 0 || !driver.lockedGet(this::isDelivering)) {
      return Behaviors.stopped();
    }
    context.scheduleOnce(RECHECK, context.getSelf(), new Draining(deadlineNanos));
    return Behaviors.same();
  }

  private boolean isDelivering() {
    return driver.engine().roster().live().stream()
        .anyMatch(jvm -> !departed.get(jvm) && network.isDelivering(jvm));
  }

  /**
   * Stops the progress thread, closes the links, and frees their memory last. Threads reach a link
   * only through the transport and under the lock. So once the transport has dropped the links
   * under that lock, no thread is using their memory or can find it.
   */
  private Behavior<Command> shut() {
    boolean stopped =
        driver.progress().stop(driver.engine().settings().duration(Setting.STOP_TIMEOUT));
    driver.locked(
        () -> {
          driver.engine().transport().shut();
          network.close(stopped);
          if (stopped && driver.mayFreeMemory()) {
            BufferUtil.free(local.memory());
          }
        });
    return Behaviors.same();
  }
}
