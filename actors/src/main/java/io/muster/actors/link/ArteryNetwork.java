package io.muster.actors.link;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.spec.Contact;
import io.muster.actors.system.ActorSystems;
import io.muster.runtime.settings.Setting;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSelection;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * The links over Pekko's remoting ({@link ArteryLink}), which runs under TLS. A child of the
 * transport actor receives their segments and gives their ticks, each under the JVM's lock.
 */
public final class ArteryNetwork implements Network {
  private static final String PATH = "/user/transport/artery";
  private static final Duration TICK = Duration.ofMillis(100);

  private final ProgressEngine driver;
  private final Listener listener;
  private final ActorSystem system;
  private final Map<Integer, Contact> contacts = new HashMap<>();
  private final Map<Integer, ArteryLink> links = new HashMap<>();
  private final Set<Integer> dialled = new HashSet<>();

  /** For how many ticks each peer has owed an acknowledgement and said nothing. */
  private final Map<Integer, Long> silentTicks = new HashMap<>();

  private boolean open;

  private record Tick() {}

  public ArteryNetwork(ProgressEngine driver, ActorContext<?> transport, Listener listener) {
    this.driver = driver;
    this.listener = listener;
    this.system = transport.getSystem().classicSystem();
    transport.watch(transport.spawn(carrier(), "artery"));
  }

  private Behavior<Object> carrier() {
    return Behaviors.withTimers(
        timers -> {
          timers.startTimerWithFixedDelay(new Tick(), TICK);
          return Behaviors.receiveMessage(
              message -> {
                driver.locked(
                    message instanceof Segment segment ? () -> onSegment(segment) : this::onTick);
                return Behaviors.same();
              });
        });
  }

  /** A segment from a JVM that is not known here yet is dropped. Its sender will send it again. */
  private void onSegment(Segment segment) {
    ArteryLink link = link(segment.from());
    if (link != null) {
      silentTicks.remove(segment.from());
      link.onSegment(segment);
      do {
        driver.poll();
      } while (open && link.hasArrivals() && !driver.hasFailed());
    }
  }

  /**
   * Ticks the links, and reports a peer that has been silent for too long. The cluster cannot
   * report a peer that was never reached, since that peer never joined it.
   */
  private void onTick() {
    Duration limit = driver.engine().settings().duration(Setting.JOIN_TIMEOUT);
    links.forEach(
        (jvm, link) -> {
          link.tick();
          if (!link.isAcknowledged()
              && silentTicks.merge(jvm, 1L, Long::sum) > limit.dividedBy(TICK)) {
            listener.onUnreachable(jvm, true);
          }
        });
  }

  private @Nullable ArteryLink link(int jvm) {
    Contact contact = contacts.get(jvm);
    if (open && contact != null && !links.containsKey(jvm)) {
      ActorSelection peer =
          system.actorSelection(
              ActorSystems.addressOf(contact.address(), contact.linkPort()) + PATH);
      ArteryLink link =
          new ArteryLink(driver.engine().jvm(), segment -> peer.tell(segment, ActorRef.noSender()));
      links.put(jvm, link);
      driver.engine().transport().attach(jvm, link);
      driver.progress().wake();
    }
    return links.get(jvm);
  }

  @Override
  public void begin(Contact self) {
    open = true;
  }

  @Override
  public void admit(Contact peer) {
    contacts.put(peer.jvm(), peer);
    if (dialled.contains(peer.jvm())) {
      link(peer.jvm());
    }
  }

  @Override
  public void dial(int jvm) {
    dialled.add(jvm);
    link(jvm);
  }

  @Override
  public void drop(int jvm) {
    contacts.remove(jvm);
    dialled.remove(jvm);
    silentTicks.remove(jvm);
    ArteryLink link = links.remove(jvm);
    if (link != null) {
      link.acknowledge();
    }
  }

  @Override
  public boolean isDelivering(int jvm) {
    ArteryLink link = links.get(jvm);
    return link != null && !link.isAcknowledged();
  }

  @Override
  public void close(boolean freeMemory) {
    open = false;
    links.values().forEach(ArteryLink::acknowledge);
    links.clear();
  }
}
