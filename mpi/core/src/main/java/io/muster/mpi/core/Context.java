package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.mpi.core.Members.Likeness;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What MPI calls a communicator: one of Muster's communicators, the world ranks of its members, and
 * perhaps a topology. {@link Contexts} makes new ones. Thread-safe.
 *
 * <p>An intercommunicator has a local and a remote group. Behind it stands a single Muster
 * communicator, which holds one group and then the other. A <em>peer</em> is a rank of that Muster
 * communicator. In an intracommunicator, a member's rank and its peer are the same number.
 */
public final class Context {
  private final Session session;
  private final Supplier<Communicator> communicator;
  private final Members all;
  private final Members local;
  private final Members remote;
  private final int rank;
  private final int firstRemotePeer;
  private final boolean inter;
  private final @Nullable Topology topology;

  @SuppressWarnings("this-escape") // The parts store this context, and use it only later.
  private final PointToPoint pointToPoint = new PointToPoint(this);

  private final Collectives blockingCollectives = new Collectives(this, true);
  private final Collectives startingCollectives = new Collectives(this, false);
  private final Reductions blockingReductions = new Reductions(this, blockingCollectives, true);
  private final Reductions startingReductions = new Reductions(this, startingCollectives, false);

  /** {@code local} is smaller than {@code all} in an intercommunicator. */
  Context(
      Session session,
      Supplier<Communicator> communicator,
      Members all,
      Members local,
      @Nullable Topology topology) {
    this.session = session;
    this.communicator = communicator;
    this.all = all;
    this.local = local;
    this.topology = topology;
    inter = local.size() < all.size();
    remote = inter ? all.difference(local) : local;
    rank = local.rankOf(session.rank().world().rank());
    firstRemotePeer = remote.translate(0, all);
  }

  public Session session() {
    return session;
  }

  public Communicator communicator() {
    return communicator.get();
  }

  public int rank() {
    return rank;
  }

  /** Returns the size of the local group. */
  public int size() {
    return local.size();
  }

  public Members members() {
    return local;
  }

  /** Returns the group that messages go to, which in an intracommunicator is its own. */
  public Members remoteMembers() {
    return remote;
  }

  /** Returns the members of {@link #communicator}. */
  public Members peers() {
    return all;
  }

  public boolean isInter() {
    return inter;
  }

  public @Nullable Topology topology() {
    return topology;
  }

  public PointToPoint pointToPoint() {
    return pointToPoint;
  }

  public Collectives collectives(boolean blocking) {
    return blocking ? blockingCollectives : startingCollectives;
  }

  public Reductions reductions(boolean blocking) {
    return blocking ? blockingReductions : startingReductions;
  }

  /** Converts a rank of the remote group to a peer, or throws if there is no such rank. */
  public int peer(int remoteRank) {
    if (remoteRank < 0 || remoteRank >= remote.size()) {
      throw ErrorClass.RANK.error("a communicator of %s has no rank %s", remote.size(), remoteRank);
    }
    return firstRemotePeer + remoteRank;
  }

  int worldRank(int peer) {
    return all.worldRank(peer);
  }

  Receipt receipt(int peer, int tag, long length, Basic basic) {
    return new Receipt(peer - firstRemotePeer, tag, length, basic, false);
  }

  /** Tells whether this rank is the root, or throws if no rank is. */
  public boolean isRoot(int root) {
    if (root < 0 || root >= size()) {
      throw ErrorClass.ROOT.error("a communicator of %s has no root %s", size(), root);
    }
    return root == rank;
  }

  public Likeness compare(Context other) {
    if (equals(other)) {
      return Likeness.IDENTICAL;
    }
    Likeness here = local.compare(other.local);
    Likeness there = remote.compare(other.remote);
    Likeness worse = here.compareTo(there) > 0 ? here : there;
    return worse == Likeness.IDENTICAL ? Likeness.CONGRUENT : worse;
  }

  /**
   * Frees the communicator. The world and a rank's own communicator last as long as the session.
   */
  public void free() {
    if (!session.isPredefined(this)) {
      communicator().close();
    }
  }
}
