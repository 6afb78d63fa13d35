package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Slice;
import io.muster.mpi.core.Transfer.Started;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * MPI's constructors of communicators. Each is collective over the communicator that it starts
 * from, unless it says otherwise. It returns null on a rank that is no member of the result.
 */
public final class Contexts {
  private Contexts() {}

  public static Context duplicate(Context from) {
    return withTopology(from, from.topology());
  }

  /** A communicator that is still being made. A call on the context waits until it is ready. */
  public record Starting(Context context, Started started) {}

  /** Starts {@link #duplicate}, which cannot be cancelled. */
  public static Starting startDuplicate(Context from) {
    Event<Communicator> made = from.session().meetings().startMeeting(from);
    return new Starting(
        new Context(from.session(), made::await, from.peers(), from.members(), from.topology()),
        Joined.of(List.of(Started.of(made))));
  }

  /** Duplicates a communicator, and gives the duplicate a topology of the same size. */
  public static Context withTopology(Context from, @Nullable Topology topology) {
    Communicator made = from.communicator().duplicate();
    return new Context(from.session(), () -> made, from.peers(), from.members(), topology);
  }

  /** A negative color makes this rank no member. */
  public static @Nullable Context split(Context from, int color, int key) {
    if (from.isInter()) {
      return splitBothGroups(from, color, key);
    }
    Communicator made = from.communicator().split(color, key);
    return made == null ? null : adopt(from.session(), made);
  }

  public static Context splitByHost(Context from) {
    return adopt(from.session(), from.communicator().splitByHost());
  }

  private static Context adopt(Session session, Communicator made) {
    int[] worldRanks = new int[made.size()];
    made.allGather(Slice.of(new int[] {session.world().rank()}), Slice.of(worldRanks));
    return intra(session, made, new Members(worldRanks), null);
  }

  private static Context intra(
      Session session, Communicator made, Members members, @Nullable Topology topology) {
    return new Context(session, () -> made, members, members, topology);
  }

  /** Splits an intercommunicator. Ranks get null if the other group has no rank of their color. */
  private static @Nullable Context splitBothGroups(Context from, int color, int key) {
    Members peers = from.peers();
    int[] choices = new int[2 * peers.size()];
    from.communicator().allGather(Slice.of(new int[] {color, key}), Slice.of(choices));
    int firstOfSecondGroup = from.peer(0) == 0 ? from.remoteMembers().size() : from.size();
    Members chosen =
        peers.include(
            IntStream.range(0, peers.size())
                .filter(peer -> color >= 0 && choices[2 * peer] == color)
                .boxed()
                .sorted(
                    Comparator.<Integer, Boolean>comparing(peer -> peer >= firstOfSecondGroup)
                        .thenComparing(peer -> choices[2 * peer + 1]))
                .mapToInt(peer -> peer)
                .toArray());
    Members local = chosen.intersection(from.members());
    boolean both = local.size() > 0 && local.size() < chosen.size();
    Communicator made = from.communicator().split(both ? color : -1, from.session().rankIn(chosen));
    return made == null ? null : new Context(from.session(), () -> made, chosen, local, null);
  }

  /** Ranks may give different groups, as long as those do not overlap. */
  public static @Nullable Context create(Context from, Members members) {
    checkSubset(from, members);
    int rank = from.session().rankIn(members);
    if (from.isInter()) {
      return splitBothGroups(from, rank == Members.NONE ? -1 : 0, rank);
    }
    Communicator made =
        from.communicator().split(rank == Members.NONE ? -1 : members.worldRank(0), rank);
    return made == null ? null : intra(from.session(), made, members, null);
  }

  /** Collective over {@code members} alone. */
  public static @Nullable Context createAmong(Context from, Members members, int tag) {
    checkSubset(from, members);
    return from.session().rankIn(members) == Members.NONE
        ? null
        : intra(from.session(), from.session().meetings().meet(members, tag), members, null);
  }

  private static void checkSubset(Context from, Members members) {
    if (members.difference(from.members()).size() > 0) {
      throw ErrorClass.GROUP.error("the group has ranks that the communicator does not have");
    }
  }

  /** Lays out the first ranks, as many as the topology has room for. No rank changes its number. */
  public static @Nullable Context layOut(Context from, Topology topology) {
    boolean member = placeIn(from, topology) != Members.NONE;
    Communicator made = from.communicator().split(member ? 0 : -1, 0);
    int[] first = IntStream.range(0, topology.size()).toArray();
    return made == null
        ? null
        : intra(from.session(), made, from.members().include(first), topology);
  }

  /** Local: returns the rank that {@link #layOut} would give this one, or {@link Members#NONE}. */
  public static int placeIn(Context from, Topology topology) {
    if (topology.size() > from.size()) {
      throw ErrorClass.ARG.error(
          "the topology needs %s ranks, but the communicator has %s", topology.size(), from.size());
    }
    return from.rank() < topology.size() ? from.rank() : Members.NONE;
  }

  /** Cuts a grid into grids of the dimensions that remain. */
  public static Context subGrid(Context from, boolean[] remain) {
    if (!(from.topology() instanceof Cartesian grid)) {
      throw ErrorClass.TOPOLOGY.error("the communicator has no Cartesian topology");
    }
    Cartesian kept = grid.keep(remain);
    int corner = grid.corner(from.rank(), remain);
    int[] ranks =
        IntStream.range(0, grid.size()).filter(r -> grid.corner(r, remain) == corner).toArray();
    Communicator made = Objects.requireNonNull(from.communicator().split(corner, 0));
    return intra(from.session(), made, from.members().include(ranks), kept);
  }

  /**
   * Makes an intercommunicator, and is collective over its two groups, which have no rank in
   * common. The two leaders exchange their groups' members over {@code bridge}. Other ranks need no
   * bridge.
   */
  public static Context connect(
      Context local, int leader, @Nullable Context bridge, int remoteLeader, int tag) {
    int[] theirs = null;
    if (local.isRoot(leader)) {
      if (bridge == null) {
        throw ErrorClass.COMM.error("a leader needs a communicator in which to find the other");
      }
      Communicator between = bridge.communicator();
      int other = bridge.peer(remoteLeader);
      Event<Void> sent = between.sendAsync(Slice.of(local.members().worldRanks()), other, tag);
      theirs = between.receiveArray(int[].class, other, tag).value();
      sent.await();
    }
    Members own = local.members();
    Members remote = new Members(local.communicator().broadcastObject(theirs, leader));
    if (own.intersection(remote).size() > 0) {
      throw ErrorClass.GROUP.error("the two groups of an intercommunicator have a rank in common");
    }
    Members all = own.worldRank(0) < remote.worldRank(0) ? own.union(remote) : remote.union(own);
    // Only the leaders' tags have to agree, so the meeting cannot use them.
    Communicator made = local.session().meetings().meet(all, 0);
    return new Context(local.session(), () -> made, all, own, null);
  }

  /** Joins the groups of an intercommunicator. The group that gives {@code high} comes last. */
  public static Context merge(Context inter, boolean high) {
    return adopt(
        inter.session(), Objects.requireNonNull(inter.communicator().split(0, high ? 1 : 0)));
  }
}
