package io.muster.runtime.facade;

import io.muster.runtime.collective.Blocks;
import io.muster.runtime.collective.CollectiveKind;
import io.muster.runtime.collective.Distribution;
import io.muster.runtime.collective.Signature;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.Span;
import io.muster.runtime.group.Member;
import java.util.Arrays;
import java.util.List;

/**
 * Divides a communicator, for {@code split} and the calls like it. Each member first opens its end
 * of the new communicator. The members then all-gather their colors, their keys and the ids of
 * those ends, from which each member works out its new group.
 */
final class Division {
  private static final int COLOR = 0;
  private static final int KEY = 1;
  private static final int END = 2;
  private static final int FIELDS = 3;

  private Division() {}

  /**
   * Returns this member's end of the new communicator. This is a collective, in which all members
   * must give the same {@code argument}.
   */
  static Endpoint divide(
      CommunicatorFacade comm, CollectiveKind kind, int argument, long color, int key) {
    Endpoint next =
        comm.locked(
            () -> {
              comm.check();
              return comm.rankRun.communicators().open();
            });
    long[] all = new long[FIELDS * comm.size()];
    Span own = Span.of(new long[] {color, key, next.id()});
    Span into = Span.of(all);
    try {
      comm.run(
          new CollectiveCall(
              kind,
              Signature.of(kind, Signature.NO_ROOT, null, null, argument),
              own,
              into,
              null,
              s -> Distribution.allGather(s, own, into, Blocks.even(comm.size(), all.length))));
    } catch (RuntimeException e) {
      comm.locked(() -> next.end(e));
      throw e;
    }
    List<Member> group = groupOf(color, all, comm.endpoint.group());
    comm.locked(
        () -> {
          next.checkNotEnded();
          next.formWorld(group);
        });
    return next;
  }

  /** Returns the members of one color, by key and then by rank. */
  private static List<Member> groupOf(long color, long[] all, List<Member> parent) {
    long[] keyAndRank = new long[parent.size()];
    int size = 0;
    for (int rank = 0; rank < keyAndRank.length; rank++) {
      if (all[FIELDS * rank + COLOR] == color) {
        keyAndRank[size++] = all[FIELDS * rank + KEY] << Integer.SIZE | rank;
      }
    }
    Arrays.sort(keyAndRank, 0, size);
    Member[] members = new Member[size];
    for (int i = 0; i < size; i++) {
      int rank = (int) keyAndRank[i];
      members[i] = parent.get(rank).withEndpoint(all[FIELDS * rank + END]);
    }
    return Arrays.asList(members);
  }
}
