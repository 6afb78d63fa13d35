package mpi;

import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.Members;
import io.muster.mpi.core.Session;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Some of the job's ranks, in an order. Every call is local. */
public final class Group implements Freeable {
  private volatile @Nullable Members members;

  Group(Members members) {
    this.members = members;
  }

  static Members membersOf(Group group) {
    Members members = group == null ? null : group.members;
    if (members == null) {
      throw ErrorClass.GROUP.error("the group is null or has been freed");
    }
    return members;
  }

  private static Group derive(Group from, UnaryOperator<Members> change) throws MPIException {
    return Errors.general().call(() -> new Group(change.apply(membersOf(from))));
  }

  /** Returns the number of members. */
  public int getSize() throws MPIException {
    return Errors.general().call(() -> membersOf(this).size());
  }

  /** Returns the caller's rank in the group, or {@link MPI#UNDEFINED}. */
  public int getRank() throws MPIException {
    return Errors.general()
        .call(() -> Numbers.orUndefined(Session.current().rankIn(membersOf(this))));
  }

  @Override
  public void free() throws MPIException {
    Errors.general().run(() -> membersOf(this));
    if (!equals(MPI.GROUP_EMPTY)) {
      members = null;
    }
  }

  /** Tells whether the group has been freed. */
  public boolean isNull() {
    return members == null;
  }

  /**
   * Returns the rank in {@code to} of each of some ranks of {@code from}, or {@link MPI#UNDEFINED}.
   */
  public static int[] translateRanks(Group from, int[] ranks, Group to) throws MPIException {
    IntUnaryOperator translate =
        rank ->
            rank == MPI.PROC_NULL
                ? rank
                : Numbers.orUndefined(membersOf(from).translate(rank, membersOf(to)));
    return Errors.general().call(() -> Arrays.stream(ranks).map(translate).toArray());
  }

  /**
   * Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} if only the order differs, or {@link
   * MPI#UNEQUAL}.
   */
  public static int compare(Group first, Group second) throws MPIException {
    return Errors.general()
        .call(() -> Numbers.fromLikeness(membersOf(first).compare(membersOf(second))));
  }

  /** Returns the first group's members, followed by the rest of the second's. */
  public static Group union(Group first, Group second) throws MPIException {
    return derive(first, members -> members.union(membersOf(second)));
  }

  /** Returns the first group's members that are in the second. */
  public static Group intersection(Group first, Group second) throws MPIException {
    return derive(first, members -> members.intersection(membersOf(second)));
  }

  /** Returns the first group's members that are not in the second. */
  public static Group difference(Group first, Group second) throws MPIException {
    return derive(first, members -> members.difference(membersOf(second)));
  }

  /** Returns a group of some ranks, in the order given. */
  public Group incl(int[] ranks) throws MPIException {
    return derive(this, all -> all.include(ranks));
  }

  /** Returns a group without some ranks. */
  public Group excl(int[] ranks) throws MPIException {
    return derive(this, all -> all.exclude(ranks));
  }

  /** Returns a group of some ranges, each of which is a first rank, a last one and a stride. */
  public Group rangeIncl(int[][] ranges) throws MPIException {
    return derive(this, all -> all.include(all.ranksIn(ranges)));
  }

  /** Returns a group without some ranges, which are as for {@link #rangeIncl}. */
  public Group rangeExcl(int[][] ranges) throws MPIException {
    return derive(this, all -> all.exclude(all.ranksIn(ranges)));
  }
}
