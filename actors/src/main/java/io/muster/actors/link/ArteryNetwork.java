package io.muster.actors.link;

import io.muster.actors.driver.LinkDriver;
import io.muster.actors.membership.Contact;
import io.muster.actors.node.PekkoConfig;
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

/** The Pekko links, and the actor at which their segments arrive. They are the encrypted ones. */
public final class ArteryNetwork implements Network {
  private static final String PATH = "/user/transport/artery";
  private static final Duration TICK = Duration.ofMillis(100);

  private final LinkDriver driver;
  private final ActorSystem system;
  private final Map<Integer, Contact> contacts = new HashMap<>();
  private final Map<Integer, ArteryLink> links = new HashMap<>();
  private final Set<Integer> dialled = new HashSet<>();
  private boolean open;

  private record Tick() {}

  public ArteryNetwork(LinkDriver driver, ActorContext<?> transport) {
    this.driver = driver;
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

  /** A segment from a JVM that is not known here yet is dropped, and comes again. */
  private void onSegment(Segment segment) {
    ArteryLink link = link(segment.from());
    if (link != null) {
      link.onSegment(segment);
      do {
        driver.poll();
      } while (open && link.hasArrivals() && !driver.hasFailed());
    }
  }

  private void onTick() {
    links.values().forEach(ArteryLink::tick);
  }

  private @Nullable ArteryLink link(int jvm) {
    Contact contact = contacts.get(jvm);
    if (open && contact != null && !links.containsKey(jvm)) {
      ActorSelection peer = system.actorSelection(PekkoConfig.addressOf(contact) + PATH);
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
  public void mute(int jvm) {
    drop(jvm);
  }

  @Override
  public void drop(int jvm) {
    contacts.remove(jvm);
    dialled.remove(jvm);
    ArteryLink link = links.remove(jvm);
    if (link != null) {
      link.acknowledge();
    }
  }

  @Override
  public boolean isInUse(int jvm) {
    return links.containsKey(jvm);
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
