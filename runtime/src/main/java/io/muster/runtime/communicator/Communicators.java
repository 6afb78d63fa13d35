package io.muster.runtime.communicator;

import io.muster.Communicator;
import io.muster.MismatchException;
import io.muster.RevokedException;
import io.muster.Status;
import io.muster.runtime.control.ControlCodec;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.UnseenFailures;
import io.muster.runtime.event.Work;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Member;
import io.muster.runtime.matching.Messaging;
import io.muster.runtime.transport.Mailbox;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * All the {@link Endpoint endpoints} that one rank has in one run. The run tells this class of each
 * death, and this class tells every endpoint. It also collects the errors and unreceived messages
 * that no call has reported, for the end of the run. Guarded by the lock.
 */
public final class Communicators {
  final RankScope scope;
  final ControlCodec controlCodec;
  final ScratchPool scratch;
  final UnseenFailures unseenFailures = new UnseenFailures();
  final Set<Work> runningTasks = new LinkedHashSet<>();
  private final Set<Endpoint> endpoints = new LinkedHashSet<>();
  private final Map<Member, Endpoint> byName = new HashMap<>();
  private final List<Death> deaths;
  private @Nullable MismatchException unreported;
  private long leftUnreceived;
  private String firstUnreceived = "";
  private @Nullable Endpoint root;
  private @Nullable Endpoint oldestWithRoot;

  public Communicators(
      RankScope scope, ControlCodec controlCodec, ScratchPool scratch, List<Death> deaths) {
    this.scope = scope;
    this.controlCodec = controlCodec;
    this.scratch = scratch;
    this.deaths = new ArrayList<>(deaths);
  }

  /** Returns an endpoint that has no group yet. */
  public Endpoint open() {
    return open(scope.newMailbox());
  }

  /** Like {@link #open()}, but for a mailbox whose id the other members have been given already. */
  public Endpoint open(Mailbox mailbox) {
    Endpoint endpoint = new Endpoint(this, mailbox);
    endpoints.add(endpoint);
    return endpoint;
  }

  void onFormed(Endpoint endpoint) {
    byName.put(endpoint.name(), endpoint);
  }

  void forget(Endpoint endpoint) {
    endpoints.remove(endpoint);
    if (endpoint.size() > 0) {
      byName.remove(endpoint.name());
    }
  }

  /**
   * Returns this rank's end of a communicator, or null if the rank is no member or the communicator
   * has ended.
   */
  public @Nullable Endpoint named(Member name) {
    return byName.get(name);
  }

  public List<Endpoint> all() {
    return List.copyOf(endpoints);
  }

  public void onDeath(Death death) {
    deaths.add(death);
    all().forEach(endpoint -> endpoint.onDeath(death));
  }

  /**
   * Revokes the communicators of this rank, including those that are closed or still forming.
   *
   * @param oldest the oldest communicator to revoke, or null for all. Older ones cannot derive from
   *     it, and are spared.
   */
  public void revokeAll(@Nullable Endpoint oldest) {
    root = null;
    all().stream()
        .dropWhile(endpoint -> oldest != null && endpoint != oldest)
        .forEach(endpoint -> endpoint.revoke(new RevokedException("revoked")));
  }

  /**
   * Arranges for {@link #revokeAll} to run when {@code world} is revoked. Null ends the
   * arrangement.
   *
   * <p>Each rank has to do this for itself. The rank that revokes the world is not in every
   * communicator, and may have failed to join one that its peers have formed.
   */
  public void revokeAllWith(@Nullable Endpoint world, @Nullable Endpoint oldest) {
    root = world;
    oldestWithRoot = oldest;
  }

  void onRevoked(Endpoint endpoint) {
    if (endpoint == root) {
      revokeAll(oldestWithRoot);
    }
  }

  List<Death> deaths() {
    return deaths;
  }

  String describeDeath(int rank, Member member) {
    String how =
        deaths.stream()
            .filter(death -> death.covers(member.incarnation()))
            .map(Death::how)
            .findFirst()
            .orElse("is dead");
    return "rank " + rank + " on " + scope.hostOf(member.jvm()) + " " + how;
  }

  public int pendingReceives() {
    return endpoints.stream().mapToInt(e -> e.protocols.messaging.pendingReceives()).sum();
  }

  public int unreceivedMessages() {
    return endpoints.stream().mapToInt(e -> e.protocols.messaging.unreceived()).sum();
  }

  /**
   * Notes the messages that an ending communicator leaves unreceived. They are not noted after a
   * death or a revocation, or if the communicator never formed, because they are to be expected
   * then.
   */
  void onEnding(Endpoint endpoint) {
    Messaging messaging = endpoint.protocols.messaging;
    Status first =
        messaging.unreceived() == 0 || endpoint.hasFailures() || endpoint.size() == 0
            ? null
            : messaging.peek(Communicator.ANY_SOURCE, Communicator.ANY_TAG);
    if (first != null) {
      if (leftUnreceived == 0) {
        firstUnreceived =
            "from %s with tag %s".formatted(endpoint.nameOf(first.source()), first.tag());
      }
      leftUnreceived += messaging.unreceived();
    }
  }

  /** Describes the messages that were still waiting for a receive when their communicator ended. */
  public @Nullable String neverReceived() {
    if (leftUnreceived == 0) {
      return null;
    }
    String what = leftUnreceived == 1 ? "a message" : leftUnreceived + " messages, the first";
    return "rank %s never received %s %s".formatted(scope.asMember().id(), what, firstUnreceived);
  }

  /**
   * Returns the threads that run this rank's tasks, even those of communicators that have ended.
   */
  public Set<Thread> taskThreads() {
    return runningTasks.stream()
        .map(Work::thread)
        .filter(Objects::nonNull)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  void keepUnreported(MismatchException mismatch) {
    unreported = unreported == null ? mismatch : unreported;
  }

  /**
   * If {@code cause} is the mismatch that no call has thrown yet, returns that mismatch and forgets
   * it. Otherwise returns null.
   */
  @Nullable MismatchException takeUnreported(@Nullable Throwable cause) {
    MismatchException taken = unreported == cause ? unreported : null;
    unreported = taken == null ? unreported : null;
    return taken;
  }

  /** Returns a failure that would otherwise go unnoticed if the run ended now. */
  public @Nullable Failure looseFailure() {
    String mismatch = unreportedMismatch();
    if (mismatch != null) {
      return Failure.of(Failure.Type.MISMATCH, mismatch);
    }
    // A program that did not return might still have awaited the event, so it is not blamed.
    Failure unseen = scope.hasReturned() ? unseenFailures.first() : null;
    if (unseen == null) {
      return null;
    }
    String message =
        "an event of rank %s failed, and nobody awaited it: %s"
            .formatted(scope.asMember().id(), unseen.message());
    return new Failure(unseen.type(), message, unseen.ranks(), unseen.cause());
  }

  private @Nullable String unreportedMismatch() {
    if (unreported != null) {
      return unreported.getMessage();
    }
    return endpoints.stream()
        .map(endpoint -> endpoint.protocols.collectives.skipped())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }
}
