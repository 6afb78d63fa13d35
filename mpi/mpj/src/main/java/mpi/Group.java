package mpi;

import io.muster.mpi.core.Members;
import io.muster.mpi.core.Session;
import java.util.Arrays;

/** Some ranks of the world, in an order. Immutable, and every call is local. */
public class Group {
  public static final int EMPTY = 3;

  final Members members;

  Group(Members members) {
    this.members = members;
  }

  public int Size() throws MPIException {
    return members.size();
  }

  /** Returns {@link MPI#UNDEFINED} if this process is no member. */
  public int Rank() throws MPIException {
    return Calls.get(() -> Session.current().rankIn(members));
  }

  /** A rank that {@code to} lacks becomes {@link MPI#UNDEFINED}. */
  public static int[] Translate_ranks(Group from, int[] ranks, Group to) throws MPIException {
    return Calls.get(
        () -> Arrays.stream(ranks).map(rank -> from.members.translate(rank, to.members)).toArray());
  }

  public static int Compare(Group first, Group second) throws MPIException {
    return Calls.likeness(first.members.compare(second.members));
  }

  public static Group Union(Group first, Group second) throws MPIException {
    return new Group(first.members.union(second.members));
  }

  public static Group Intersection(Group first, Group second) throws MPIException {
    return new Group(first.members.intersection(second.members));
  }

  public static Group Difference(Group first, Group second) throws MPIException {
    return new Group(first.members.difference(second.members));
  }

  public Group Incl(int[] ranks) throws MPIException {
    return Calls.get(() -> new Group(members.include(ranks)));
  }

  public Group Excl(int[] ranks) throws MPIException {
    return Calls.get(() -> new Group(members.exclude(ranks)));
  }

  /** Each range is a first rank, a last one and a stride. */
  public Group Range_incl(int[][] ranges) throws MPIException {
    return Incl(Calls.get(() -> members.ranksIn(ranges)));
  }

  public Group Range_excl(int[][] ranges) throws MPIException {
    return Excl(Calls.get(() -> members.ranksIn(ranges)));
  }

  /** Does nothing, since a group holds nothing to free. */
  public void free() {}

  /** Does nothing. The JVM ignores an empty finalizer, but a compiled program may call it. */
  @Override
  @SuppressWarnings({"deprecation", "removal", "Finalize"})
  public void finalize() throws MPIException {}
}
