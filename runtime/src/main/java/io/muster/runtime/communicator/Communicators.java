package io.muster.runtime.communicator;

import io.muster.MismatchException;
import io.muster.RevokedException;
import io.muster.runtime.control.ControlCodec;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Member;
import io.muster.runtime.transport.Mailbox;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One rank's ends of its communicators in one run, which hear of each death together. */
public final class Communicators {
  final RankScope scope;
  final ControlCodec controlCodec;
  final ScratchPool scratch;
  private final Set<Endpoint> endpoints = new LinkedHashSet<>();
  private final Map<Member, Endpoint> byName = new HashMap<>();
  private final List<Death> deaths;
  private @Nullable MismatchException unreported;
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

  /** Like {@link #open()}, for an id that was given out before. */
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

  /** Returns this rank's end of a communicator, unless it is no member or that has ended. */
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
   * Revokes the communicators of this rank, closed ones and those still forming included.
   *
   * @param oldest spares those that are older, and so cannot derive from it; null spares none
   */
  public void revokeAll(@Nullable Endpoint oldest) {
    root = null;
    all().stream()
        .dropWhile(endpoint -> oldest != null && endpoint != oldest)
        .forEach(endpoint -> endpoint.revoke(new RevokedException("revoked")));
  }

  /**
   * Makes the revocation of {@code world} revoke all the others, or with null, ends that. The rank
   * that revokes cannot do it for everyone: it is not in every communicator, and may have failed to
   * join one that its peers have formed.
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

  void keepUnreported(MismatchException mismatch) {
    unreported = unreported == null ? mismatch : unreported;
  }

  /** Returns a mismatch that no call has thrown yet, if it is this one. */
  @Nullable MismatchException takeUnreported(@Nullable Throwable cause) {
    MismatchException taken = unreported == cause ? unreported : null;
    unreported = taken == null ? unreported : null;
    return taken;
  }

  /** Describes a mismatch that would otherwise go unnoticed if the run ended now. */
  public @Nullable String looseMismatch() {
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
